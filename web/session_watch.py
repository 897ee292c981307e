"""Puts `assets/session.js` in the dashboard's page, so that it runs before any patient data is drawn."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_DASHBOARD_ROOT = b'<div id="root">'
_SCRIPT = b'<script type="module" src="/assets/session.js"></script>'


class SessionWatch:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in MutableHeaders(scope=scope).get("accept", ""):
            await self.app(scope, receive, send)
            return
        del MutableHeaders(scope=scope)["accept-encoding"]
        is_page = False

        async def send_with_script(message: Message) -> None:
            nonlocal is_page
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if is_page := headers.get("content-type", "").startswith("text/html"):
                    del headers["content-length"]
            elif is_page and "body" in message:
                message["body"] = message["body"].replace(_DASHBOARD_ROOT, _SCRIPT + _DASHBOARD_ROOT)
            await send(message)

        await self.app(scope, receive, send_with_script)
