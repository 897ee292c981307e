"""Which requests may reach the application at all, whoever sends them."""

from ipaddress import ip_address

from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection

from clinic.environment import LOCAL_NAMES, Environment
from clinic.files import MAX_FILE_MB

MAX_UPLOAD_BYTES = (MAX_FILE_MB + 1) * 2**20  # a file with its form's envelope
MAX_FORM_BYTES = 2**14
_UPLOAD_PATHS = ("/api/", "/_stcore/upload_file/")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-proto", "x-forwarded-host", "x-real-ip")

# Starlette would put every upload over 1 MB in the temporary folder, outside the clinic's encrypted disk.
MultiPartParser.spool_max_size = MAX_UPLOAD_BYTES


def is_local(connection: HTTPConnection) -> bool:
    """Tell whether a browser on this computer asked for this computer by a loopback name."""
    return (
        not _is_proxied(connection)
        and connection.client is not None
        and ip_address(connection.client.host).is_loopback
        and _host_name(connection) in LOCAL_NAMES
    )


def is_secure(connection: HTTPConnection) -> bool:
    return connection.scope["scheme"] in ("https", "wss")


def check_request(connection: HTTPConnection, environment: Environment) -> None:
    """Raise `HTTPException` for a foreign host or origin, plain HTTP from afar, or an oversized body."""
    headers = connection.headers
    if not is_local(connection):
        if not environment.hostname or _host_name(connection) != environment.hostname.lower():
            raise HTTPException(400, "This server does not answer to that name. See MEDCORE_HOSTNAME.")
        if _is_proxied(connection) and not environment.proxy:
            raise HTTPException(403, "This request came through an undeclared proxy. See MEDCORE_PROXY.")
        if not is_secure(connection):
            raise HTTPException(403, "MedCore needs TLS beyond its own computer. Use https://.")

    own_origin = f"{'https' if is_secure(connection) else 'http'}://{headers['host']}"
    is_link = headers.get("sec-fetch-mode") == "navigate" and connection.scope.get("method") == "GET"
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
    if foreign or headers.get("origin", own_origin) != own_origin:
        raise HTTPException(403, "Requests from other sites are refused.")

    if "transfer-encoding" in headers:
        raise HTTPException(411, "Send the request with a Content-Length.")
    length = int(headers.get("content-length", 0))
    if length > MAX_FORM_BYTES and not connection.scope["path"].startswith(_UPLOAD_PATHS):
        raise HTTPException(413, f"The request is too large. A form may hold {MAX_FORM_BYTES // 1024} kB.")
    if length > MAX_UPLOAD_BYTES:
        raise HTTPException(413, f"The request is too large. Uploads may total {MAX_FILE_MB} MB.")


def _is_proxied(connection: HTTPConnection) -> bool:
    return any(header in connection.headers for header in _PROXY_HEADERS)


def _host_name(connection: HTTPConnection) -> str:
    host = connection.headers.get("host", "").lower()
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdigit() else host).strip("[]")
