"""Responses that pages, files and the API share."""

from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response

from clinic.access import ForbiddenError, SignedOutError
from clinic.passwords import ThrottledError, WrongPasswordError
from clinic.records import ConflictError, NotFoundError
from medcore.errors import InputError

_STATUS = {
    SignedOutError: 401,
    WrongPasswordError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    InputError: 422,
    ThrottledError: 429,
}
_STORAGE_UNAVAILABLE = 503


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    return next((code for kind, code in _STATUS.items() if isinstance(error, kind)), _STORAGE_UNAVAILABLE)


def refusal(connection: HTTPConnection, error: Exception) -> Response:
    """Answer with the error's own sentence, which is never markup."""
    sentence = error.detail if isinstance(error, HTTPException) else str(error)
    if connection.scope["path"].startswith("/api/"):
        challenge = {"www-authenticate": "Bearer"} if isinstance(error, SignedOutError) else None
        return JSONResponse({"detail": sentence}, status_of(error), challenge)
    return PlainTextResponse(sentence, status_of(error))


def download(
    name: str, data: bytes, media_type: str = "application/octet-stream", inline: bool = False
) -> Response:
    disposition = f"{'inline' if inline else 'attachment'}; filename*=UTF-8''{quote(name, safe='')}"
    return Response(data, media_type=media_type, headers={"content-disposition": disposition})
