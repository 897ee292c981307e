"""The route table. `web.guard` has already identified the caller of every route that is not public."""

from pathlib import Path

from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from web import patient_files, sign_in
from web.api import api

ROUTES: list[BaseRoute] = [
    Route("/setup", sign_in.setup, methods=["GET", "POST"]),
    Route("/sign-in", sign_in.sign_in, methods=["GET", "POST"]),
    Route("/sign-out", sign_in.sign_out, methods=["POST"]),
    Route("/password", sign_in.change_password, methods=["GET", "POST"]),
    Route("/session", sign_in.session, methods=["GET", "POST"]),
    Route("/files/{file_id}", patient_files.picture),
    Route("/files/{file_id}/original", patient_files.original),
    Route("/downloads/{token}", patient_files.offered),
    Route("/cases/{case_id:int}/report", patient_files.report),
    Route("/cases/{case_id:int}/fhir", patient_files.bundle),
    Mount("/assets", StaticFiles(directory=Path(__file__).parent / "assets")),
    Mount("/api", api),
]
