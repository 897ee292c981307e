"""One guard over every page, file, API call and WebSocket message. What it does not list, it closes."""

from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from clinic import logins
from clinic.access import Actor, ForbiddenError, Role, SignedOutError
from clinic.environment import Environment
from clinic.logins import COOKIE
from clinic.records import NotFoundError
from medcore.errors import MedCoreError
from web import network
from web.responses import refusal

PUBLIC_PATHS = frozenset({"/sign-in", "/setup", "/assets/forms.css", "/assets/icon.svg", "/_stcore/health"})
_BEFORE_PASSWORD_CHANGE = ("/password", "/sign-out")
_POLICY_VIOLATION = 1008  # WebSocket close code

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "font-src 'self' data:; script-src 'self' 'unsafe-inline' blob: 'wasm-unsafe-eval'; "
        "worker-src 'self' blob:; frame-ancestors 'none'; form-action 'self'; base-uri 'self'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Guard:
    """ASGI middleware that puts the signed-in `Actor` in `scope["user"]`, or refuses."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.environment = Environment()
        self.behind_proxy = ProxyHeadersMiddleware(self.admit, self.environment.proxy or [])  # type: ignore[arg-type]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.app if scope["type"] == "lifespan" else self.behind_proxy)(scope, receive, send)  # type: ignore[arg-type]

    async def admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        send = _with_headers(send, connection)
        try:
            network.check_request(connection, self.environment)
            if scope["path"] not in PUBLIC_PATHS:
                scope["user"] = await run_in_threadpool(_actor, connection)
        except (HTTPException, MedCoreError) as error:
            if scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            elif isinstance(error, SignedOutError) and _wants_page(connection):
                await RedirectResponse(_sign_in_address(connection), 303)(scope, receive, send)
            elif isinstance(error, _PasswordChangeDueError) and _wants_page(connection):
                await RedirectResponse("/password", 303)(scope, receive, send)
            else:
                await refusal(connection, error)(scope, receive, send)
            return
        if scope["type"] == "websocket":
            receive = _rechecking(receive, send, connection)
        await self.app(scope, receive, send)


class _PasswordChangeDueError(ForbiddenError):
    pass


def _actor(connection: HTTPConnection) -> Actor:
    path = connection.scope["path"]
    if path.startswith("/api/"):
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        try:
            return logins.identify(token if scheme.lower() == "bearer" else "", for_api=True)
        except SignedOutError:
            raise SignedOutError("Send a valid API token in `Authorization: Bearer`.") from None
    actor = logins.identify(connection.cookies.get(COOKIE, ""))
    if actor.must_change_password and path not in _BEFORE_PASSWORD_CHANGE:
        raise _PasswordChangeDueError("Choose your own password first.")
    if path.startswith("/media/"):  # Streamlit would serve it to any account that has the address
        raise NotFoundError("There is no such file.")
    if path.startswith("/_stcore/metrics") and actor.role is not Role.ADMIN:
        raise ForbiddenError("This needs the administrator role.")
    if path.startswith("/_stcore/upload_file") and not actor.can_edit:
        raise ForbiddenError("This needs the clinician role.")
    return actor


def _rechecking(receive: Receive, send: Send, connection: HTTPConnection) -> Receive:
    """An open tab must stop working the moment that its sign-in ends."""

    async def receive_if_signed_in() -> Message:
        message = await receive()
        if message["type"] == "websocket.receive":
            try:
                await run_in_threadpool(_actor, connection)
            except MedCoreError:
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
        return message

    return receive_if_signed_in


def _with_headers(send: Send, connection: HTTPConnection) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            is_script_bundle = connection.scope["path"].startswith("/static/") and message["status"] < 400
            if not is_script_bundle:
                headers["cache-control"] = "no-store"
            if network.is_secure(connection) and not network.is_local(connection):
                headers["strict-transport-security"] = "max-age=31536000"
        await send(message)

    return send_with_headers


def _wants_page(connection: HTTPConnection) -> bool:
    is_api = connection.scope["path"].startswith("/api/")
    return not is_api and "text/html" in connection.headers.get("accept", "")


def _sign_in_address(connection: HTTPConnection) -> str:
    wanted = connection.scope["path"] + (f"?{connection.url.query}" if connection.url.query else "")
    is_worth_returning = wanted != "/" and connection.scope["method"] == "GET"
    return f"/sign-in?next={quote(wanted, safe='')}" if is_worth_returning else "/sign-in"
