"""The HTTP API: a thin layer over the operations that the pages use."""

from datetime import date
from importlib.metadata import version as installed_version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Form, Header, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Json

from clinic import cases, filing
from clinic.access import Actor, ForbiddenError
from clinic.method import Findings
from clinic.methods import all_methods, method
from clinic.records import CaseRecord, Filing, PatientDetails, Side, Upload
from medcore.errors import InputError, MedCoreError
from web import patient_files
from web.responses import refusal

MAX_FILES = 4


class Refusal(BaseModel):
    detail: str


api = FastAPI(
    title="MedCore",
    version=installed_version("medcore"),
    description="Submit a case, then fetch its result, report and FHIR bundle.",
    dependencies=[Depends(HTTPBearer(description="An API token from your account page"))],
    responses={"4XX": {"model": Refusal, "description": "The cause and the remedy, in a sentence"}},
    docs_url=None,  # both viewers load their scripts from other sites
    redoc_url=None,
)


api.add_exception_handler(MedCoreError, refusal)


@api.exception_handler(RequestValidationError)
def _refuse_invalid(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer is a list that quotes the whole input."""
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"][1:]))
    return refusal(request, InputError(f"The field {field} is wrong: {first['msg']}."))


class CaseResult(BaseModel):
    case: CaseRecord
    findings: Findings


class MethodDescription(BaseModel):
    kind: str
    title: str
    takes: str
    outcomes: dict[str, str]


class Submission(BaseModel, extra="forbid"):
    files: list[UploadFile]
    kind: str
    patient: str
    patient_name: str = ""
    born_on: date | None = None
    side: Side = Side.NONE
    taken_on: date | None = None
    notes: str = ""
    options: Json[dict[str, Any]] | None = None


def _caller(request: Request) -> Actor:
    return request.user


def _clinician(request: Request) -> Actor:
    """Refuse a read-only token before its form is validated."""
    if not request.user.can_edit:
        raise ForbiddenError("This needs the clinician role.")
    return request.user


Caller = Annotated[Actor, Depends(_caller)]


@api.get("/v1/methods")
def list_methods() -> list[MethodDescription]:
    """List the kinds of case, with the files and options that each takes."""
    return [
        MethodDescription(kind=m.kind, title=m.title, takes=m.submission_help, outcomes=dict(m.outcomes))
        for m in all_methods()
    ]


@api.post("/v1/cases", status_code=201)
def submit_case(
    actor: Annotated[Actor, Depends(_clinician)],
    form: Annotated[Submission, Form(media_type="multipart/form-data")],
    idempotency_key: Annotated[str, Header(description="Makes a repeated request save nothing new")] = "",
) -> list[CaseResult]:
    """Analyse one patient's files, and save the unsigned cases to the worklist."""
    if len(form.files) > MAX_FILES:
        raise InputError(f"Send at most {MAX_FILES} files in one request.")
    uploads = [Upload(file.filename or "upload", file.file.read()) for file in form.files]
    patient = PatientDetails(form.patient, form.patient_name, form.born_on)
    blank = Filing(patient=patient, side=form.side, taken_on=form.taken_on, notes=form.notes)
    ids = filing.submit(actor, form.kind, uploads, form.options or {}, blank, idempotency_key)
    return [get_case(actor, case_id) for case_id in ids]


@api.get("/v1/cases/{case_id}")
def get_case(actor: Caller, case_id: int, version: int | None = None) -> CaseResult:
    """Return a case as stored: its latest version, or the one given."""
    case = cases.get(actor, case_id, version)
    return CaseResult(case=case, findings=method(case.kind).findings(case))


@api.get(
    "/v1/cases/{case_id}/report",
    responses={200: {"content": {"application/pdf": {}}}},
    response_class=Response,
)
def get_report(
    actor: Caller, case_id: int, version: int | None = None, photographs: bool = False
) -> Response:
    """Return the one-page PDF report. Breast photographs are left out unless `photographs` is true."""
    return patient_files.report_of(actor, case_id, version, photographs)


@api.get(
    "/v1/cases/{case_id}/fhir",
    responses={200: {"content": {"application/fhir+json": {}}}},
    response_class=Response,
)
def get_bundle(actor: Caller, case_id: int, version: int | None = None) -> Response:
    """Return a FHIR R4 bundle with a DiagnosticReport and its Observations."""
    return patient_files.bundle_of(actor, case_id, version)
