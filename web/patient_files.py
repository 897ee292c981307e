"""Photographs, originals, reports and exports, each checked and audited by its clinic operation."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from clinic import downloads, fhir, files, pictures, reports
from clinic.access import Actor
from medcore.errors import InputError
from web.responses import download


def picture(request: Request) -> Response:
    size = _number(request, "size") or pictures.FULL_SIDE
    return Response(
        pictures.show(request.user, request.path_params["file_id"], size), media_type="image/jpeg"
    )


def original(request: Request) -> Response:
    file = files.export(request.user, request.path_params["file_id"])
    return download(file.name, file.data)


def offered(request: Request) -> Response:
    file = downloads.fetch(request.user, request.path_params["token"])
    return download(file.name, file.data)


def report(request: Request) -> Response:
    with_private = request.query_params.get("photographs") == "true"
    return report_of(request.user, request.path_params["case_id"], _number(request, "version"), with_private)


def bundle(request: Request) -> Response:
    return bundle_of(request.user, request.path_params["case_id"], _number(request, "version"))


def report_of(actor: Actor, case_id: int, version: int | None, with_private: bool) -> Response:
    pdf = reports.pdf(actor, case_id, version, with_private=with_private)
    return download(f"medcore-case-{case_id}.pdf", pdf, "application/pdf", inline=True)


def bundle_of(actor: Actor, case_id: int, version: int | None) -> Response:
    body = bytes(JSONResponse(fhir.bundle(actor, case_id, version)).body)
    return download(f"medcore-case-{case_id}.json", body, "application/fhir+json")


def _number(request: Request, name: str) -> int | None:
    try:
        return int(request.query_params[name]) if name in request.query_params else None
    except ValueError:
        raise InputError(f"`{name}` must be a whole number.") from None
