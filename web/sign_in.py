"""The forms that work before the dashboard loads: first set-up, sign-in and password change."""

import re
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.templating import Jinja2Templates

from clinic import accounts, logins, passwords, settings
from clinic.access import ClinicSettings, ForbiddenError
from clinic.environment import Environment
from clinic.logins import COOKIE
from clinic.records import DISCLAIMER
from medcore.errors import InputError, MedCoreError
from web import network
from web.responses import status_of

_FORM_COOKIE = "medcore_form"
_OWN_ADDRESS = re.compile(r"/(?!/)[\w\-./?=&%]*", re.ASCII)
_templates = Jinja2Templates(Path(__file__).parent / "templates")

Fields = Mapping[str, str]


async def sign_in(request: Request) -> Response:
    if not await run_in_threadpool(accounts.any_exist):
        return RedirectResponse("/setup", 303)
    return await _form(request, "sign_in.html", lambda fields: _enter(request, fields))


async def setup(request: Request) -> Response:
    if await run_in_threadpool(accounts.any_exist):
        return RedirectResponse("/sign-in", 303)
    if not network.is_local(request) or Environment().hostname:
        raise ForbiddenError(
            "There is no account yet. On the server, run: medcore user add NAME --role admin"
        )

    def create(fields: Fields) -> Response:
        accounts.create_first_administrator(fields.get("name", ""), _repeated(fields))
        return _enter(request, fields)

    return await _form(request, "setup.html", create)


async def change_password(request: Request) -> Response:
    def change(fields: Fields) -> Response:
        accounts.change_password(request.user, fields.get("current", ""), _repeated(fields))
        return RedirectResponse("/", 303)

    return await _form(request, "password.html", change)


def sign_out(request: Request) -> Response:
    _require_script(request)
    logins.sign_out(request.user)
    response = Response(status_code=204)
    response.delete_cookie(COOKIE)
    return response


def session(request: Request) -> Response:
    """Tell an open tab how long it has left. A POST says that someone is using it."""
    if request.method == "POST":
        _require_script(request)
    return JSONResponse({"seconds_left": logins.seconds_left(request.user, active=request.method == "POST")})


def _require_script(request: Request) -> None:
    """Another site's form cannot set a header."""
    if "x-medcore" not in request.headers:
        raise ForbiddenError("Requests from other sites are refused.")


def _enter(request: Request, fields: Fields) -> Response:
    token = logins.sign_in(fields.get("name", ""), fields.get("password", ""))
    wanted = request.query_params.get("next", "")
    response = RedirectResponse(wanted if _OWN_ADDRESS.fullmatch(wanted) else "/", 303)
    response.set_cookie(COOKIE, token, httponly=True, samesite="lax", secure=network.is_secure(request))
    return response


def _repeated(fields: Fields) -> str:
    if fields.get("password") != fields.get("repeat"):
        raise InputError("The two passwords differ. Type them again.")
    return fields.get("password", "")


async def _form(request: Request, template: str, submit: Callable[[Fields], Response]) -> Response:
    """Show a form, or act on it if it carries the token that this browser was given."""
    token = request.cookies.get(_FORM_COOKIE) or secrets.token_urlsafe()
    fields: Fields = {}
    problem = None
    if request.method == "POST":
        fields = {name: str(value) for name, value in (await request.form(max_files=0)).items()}
        try:
            if not secrets.compare_digest(fields.get("form_token", "").encode(), token.encode()):
                raise ForbiddenError("The form had expired. Try again.")
            return await run_in_threadpool(submit, fields)
        except MedCoreError as error:
            problem = error
    context = {
        "form_token": token,
        "problem": problem,
        "name": fields.get("name", ""),
        "clinic": (await run_in_threadpool(settings.load, ClinicSettings)).name,
        "min_characters": passwords.MIN_CHARACTERS,
        "disclaimer": DISCLAIMER,
    }
    response = _templates.TemplateResponse(request, template, context, status_of(problem) if problem else 200)
    response.set_cookie(_FORM_COOKIE, token, httponly=True, samesite="lax", secure=network.is_secure(request))
    return response
