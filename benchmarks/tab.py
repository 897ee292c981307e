"""A browser tab without the browser: it speaks Streamlit's protocol, so that load measures the server."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.Common_pb2 import FileURLsRequest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from benchmarks.harness import PATIENCE_S
from clinic.logins import COOKIE
from clinic.records import Upload

# A browser retries if the server closes an idle connection (at 5 s) just as it is reused; httpx does not.
_KEEP_ALIVE = httpx.Limits(keepalive_expiry=2)


class Tab(ExitStack):
    def __init__(self, url: str, cookie: str) -> None:
        super().__init__()
        self.http = self.enter_context(
            httpx.Client(
                base_url=url,
                cookies={COOKIE: cookie},
                trust_env=False,
                timeout=PATIENCE_S,
                limits=_KEEP_ALIVE,
            )
        )
        self.http.get("/_stcore/health")
        self.http.headers.update({"x-xsrftoken": self.http.cookies["_streamlit_xsrf"], "x-medcore": "1"})
        self.socket = self.enter_context(
            connect(
                f"ws{url.removeprefix('http')}/_stcore/stream",
                subprotocols=["streamlit"],  # type: ignore[list-item]
                additional_headers={"cookie": f"{COOKIE}={cookie}"},
                proxy=None,
                max_size=None,
            )
        )
        self.session_id = self.page_hash = self.query = ""
        self.widgets: list[Any] = []

    def open(self, page: str, query: str = "") -> None:
        self.page_hash, self.query = "", query
        self.http.post("/session").raise_for_status()
        self._run([], page)

    def enter(self, typed: Mapping[str, str | bool], click: str = "") -> None:
        """Fill text boxes, tick boxes and click a button, by their labels."""
        states = [
            WidgetState(id=self._id(label), string_value=value)
            if isinstance(value, str)
            else WidgetState(id=self._id(label), bool_value=value)
            for label, value in typed.items()
        ]
        self._run(states + ([WidgetState(id=self._id(click), trigger_value=True)] if click else []))

    def upload(self, file: Upload) -> None:
        request = FileURLsRequest(request_id="1", session_id=self.session_id, file_names=[file.name])
        self.socket.send(BackMsg(file_urls_request=request).SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        self.http.put(urls.upload_url, files={file.name: (file.name, file.data)}).raise_for_status()
        state = WidgetState(id=next(each.id for each in self.widgets if hasattr(each, "max_upload_size_mb")))
        state.file_uploader_state_value.uploaded_file_info.add(
            name=file.name, size=len(file.data), file_id=urls.file_id, file_urls=urls
        )
        self._run([state])

    def _id(self, label: str) -> str:
        return next(widget.id for widget in self.widgets if widget.label == label)

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self.socket.recv(PATIENCE_S, decode=False))

    def _run(self, states: list[WidgetState], page: str = "") -> None:
        """Rerun the page, raise if it shows an error, and fetch the photographs that it refers to."""
        rerun = BackMsg(
            rerun_script=ClientState(page_name=page, page_script_hash=self.page_hash, query_string=self.query)
        )
        rerun.rerun_script.widget_states.widgets.extend(states)
        self.socket.send(rerun.SerializeToString())
        pictures: set[bytes] = set()
        while True:
            message = self._receive()
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.session_id, self.widgets = message.new_session.initialize.session_id, []
            elif kind == "navigation":
                self.page_hash = message.navigation.page_script_hash
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "delta" and (name := message.delta.new_element.WhichOneof("type")):
                element = getattr(message.delta.new_element, name)
                if name == "exception" or (name == "html" and 'role="alert"' in element.body):
                    raise RuntimeError(f"the page showed an error: {element}")
                if hasattr(element, "id") and hasattr(element, "label"):
                    self.widgets.append(element)
                pictures.update(
                    re.findall(rb"/files/\w{32}(?:\?size=\d+)?(?![\w/])", element.SerializeToString())
                )
            elif kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                break
        for address in pictures:
            self.http.get(address.decode()).raise_for_status()
