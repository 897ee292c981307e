"""Refuses too many files when the browser asks where to send them, before any is sent."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from clinic.drafts import MAX_FILES, TOO_MANY_FILES


class BatchLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_within_limit() -> Message:
            while True:
                message = await receive()
                request = BackMsg.FromString(message.get("bytes") or b"").file_urls_request
                if len(request.file_names) <= MAX_FILES:
                    return message
                reply = ForwardMsg()
                reply.file_urls_response.response_id = request.request_id
                reply.file_urls_response.error_msg = TOO_MANY_FILES
                await send({"type": "websocket.send", "bytes": reply.SerializeToString()})

        await self.app(scope, receive_within_limit if scope["type"] == "websocket" else receive, send)
