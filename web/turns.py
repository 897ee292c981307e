"""Makes a tab's events take turns.

Streamlit abandons a run when the next event arrives, even in the middle of a callback. Leaving a text box by
clicking a button sends two events, so the click, an upload or a dragged outline could be dropped unseen.
"""

import asyncio
import time
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

LONGEST_WAIT_S = 20  # after this, a stuck page may be interrupted
_IN_FLIGHT_S = 0.2  # an event this soon after a run was sent before its result could be seen
_CONTROL_MAX_BYTES = 8192  # larger messages are page content, and need no parsing
_CLICKS = ("trigger_value", "json_trigger_value")
_FINISHED = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_WITH_COMPILE_ERROR)


class Turns:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            tab = _Tab(receive, send)
            receive, send = tab.receive, tab.send
        await self.app(scope, receive, send)


class _Tab:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._idle = asyncio.Event()
        self._idle.set()
        self._finished_at = 0.0
        self._asked = ("", "")  # the page and query of the last event
        self._shown = ""  # the page that its run ended on
        self._values: dict[str, WidgetState] = {}  # that it carried, without its clicks

    async def receive(self) -> Message:
        while True:
            message = await self._receive()
            event = BackMsg.FromString(message.get("bytes") or b"")
            # A fragment's run waits for the page's of its own accord.
            if not event.HasField("rerun_script") or event.rerun_script.fragment_id:
                return message
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), LONGEST_WAIT_S)
            asked = (event.rerun_script.page_script_hash, event.rerun_script.query_string)
            states = {state.id: state for state in event.rerun_script.widget_states.widgets}
            if not self._is_stale(asked, states):
                self._asked = asked
                self._values = {key: s for key, s in states.items() if s.WhichOneof("value") not in _CLICKS}
                self._idle.clear()
                return message

    async def send(self, message: Message) -> None:
        data = message.get("bytes") or b""
        reply = ForwardMsg.FromString(data if len(data) <= _CONTROL_MAX_BYTES else b"")
        if reply.HasField("navigation"):
            self._shown = reply.navigation.page_script_hash
        elif reply.HasField("script_finished") and reply.script_finished in _FINISHED:
            self._finished_at = time.monotonic()
            self._idle.set()
        await self._send(message)

    def _is_stale(self, asked: tuple[str, str], states: dict[str, WidgetState]) -> bool:
        if asked != self._asked or time.monotonic() - self._finished_at >= _IN_FLIGHT_S:
            return False
        # The second half of a double click on Save must not lead back from the saved case.
        switched = self._asked[0] not in ("", self._shown)
        # After a tap, the text box just left reports again, and that run would wipe the tap's answer.
        return switched or (bool(states) and states == self._values)
