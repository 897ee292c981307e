import logging
import re
from unittest.mock import MagicMock

import pytest
from skimage.data import retina
from starlette.routing import Mount, WebSocketRoute
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.web.server.starlette.starlette_app import create_streamlit_routes
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from benchmarks import examples
from benchmarks.harness import Server
from clinic import accounts, cases, downloads, logins
from clinic.access import Role
from clinic.records import Upload
from tests.conftest import ROOT
from tests.fundus.files import dicom
from tests.support import pulse
from tests.support.clinic import PASSWORD
from tests.support.http import client, post_form
from web.lifespan import record_without_messages
from web.routes import ROUTES

HTML = {"accept": "text/html"}
# Written out here, and not taken from the guard, so that opening a route takes two decisions.
PUBLIC = {"/sign-in", "/setup", "/_stcore/health"}
VIEWER_REFUSED = {
    ("GET", "/files/{file_id}"),  # the file in this test is private
    ("GET", "/files/{file_id}/original"),
    ("POST", "/api/v1/cases"),
}
VIEWER_ALLOWED = {
    "/sign-out", "/password", "/session", "/downloads/{token}", "/assets/{path}", "/cases/{case_id}/report",
    "/cases/{case_id}/fhir", "/api/openapi.json", "/api/v1/methods", "/api/v1/cases/{case_id}",
    "/api/v1/cases/{case_id}/report", "/api/v1/cases/{case_id}/fhir", *PUBLIC,
}  # fmt: skip


def walk(routes, prefix=""):
    for route in routes:
        if isinstance(route, Mount) and route.routes:
            yield from walk(route.routes, prefix + route.path)
        elif not isinstance(route, WebSocketRoute):
            for method in (getattr(route, "methods", None) or {"GET"}) - {"HEAD"}:
                yield method, prefix + route.path_format


def filled(path, **values):
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], "1"), path)


def socket(server, cookie=None, **options):
    headers = {"cookie": f"{logins.COOKIE}={cookie}"} if cookie else {}
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    return connect(address, subprotocols=["streamlit"], additional_headers=headers, proxy=None, **options)


def test_every_route_refuses_a_signed_out_visitor_and_the_wrong_role(server, staff):
    case_id = pulse.save(staff.clinician, upload=Upload("a.png", pulse.png(), private=True))
    file_id = cases.get(staff.admin, case_id).files["trace"].id
    unused_runtime = MagicMock()
    ours, streamlits = set(walk(ROUTES)), set(walk(create_streamlit_routes(unused_runtime)))
    pages = {("GET", f"/{page.stem}") for page in (ROOT / "pages").glob("*.py")} | {("GET", "/")}
    assert len(streamlits) > 5

    with client(server.url) as visitor:
        for method, path in ours | streamlits | pages:
            if path not in PUBLIC:
                address = filled(path, file_id=file_id)
                assert visitor.request(method, address).status_code == 401, (method, path)
                as_page = visitor.request(method, address, headers=HTML)
                assert as_page.status_code == 401 or as_page.headers["location"].startswith("/sign-in")

    assert {route for route in ours if route[1] not in VIEWER_ALLOWED} == VIEWER_REFUSED
    closed = {route for route in streamlits if re.search("upload_file|metrics", route[1])}
    with client(server.url, "viewer") as viewer:
        for method, path in VIEWER_REFUSED | closed:
            assert viewer.request(method, filled(path, file_id=file_id)).status_code == 403, (method, path)
    with client(server.url, "clinician") as clinician:
        assert clinician.get("/_stcore/metrics").status_code == 403
        shown = clinician.get(f"/files/{file_id}")
        assert (shown.headers["content-type"], shown.headers["cache-control"]) == ("image/jpeg", "no-store")
        del clinician.headers["authorization"]
        assert clinician.get("/api/v1/methods").status_code == 401


def test_signing_in_and_out(server):
    with client(server.url) as visitor:
        right = {"name": "viewer", "password": PASSWORD}
        assert visitor.post("/sign-in", data=right).status_code == 403
        assert post_form(visitor, "/sign-in", {"origin": "http://localhost:1"}, **right).status_code == 403
        wrong = post_form(visitor, "/sign-in", name='"><b>', password="wrong")
        assert (wrong.status_code, "<b>" in wrong.text) == (401, False)

        for wanted, reached in (("/case?id=3", "/case?id=3"), ("//localhost:1", "/"), ("/\\localhost", "/")):
            entered = post_form(visitor, f"/sign-in?next={wanted}", **right)
            assert entered.headers["location"] == reached
        assert re.search("HttpOnly.*SameSite=lax", entered.headers["set-cookie"])
        cookie = visitor.cookies[logins.COOKIE]
        assert visitor.get("/history").status_code == 200
        assert visitor.get("/history", headers={"host": "other.invalid"}).status_code == 400
        assert visitor.get("/history", headers={"x-forwarded-proto": "https"}).status_code == 400
        assert visitor.post("/sign-in", content=b"a" * 20_000).status_code == 413

        assert visitor.post("/sign-out").status_code == 403
        assert visitor.post("/sign-out", headers={"x-medcore": "1"}).status_code == 204
        assert visitor.get("/history", headers={"cookie": f"{logins.COOKIE}={cookie}"}).status_code == 401


def test_a_temporary_password_opens_only_the_form_to_change_it(server, staff):
    accounts.add(staff.admin, "new", Role.CLINICIAN, PASSWORD)
    with client(server.url) as newcomer:
        post_form(newcomer, "/sign-in", name="new", password=PASSWORD)
        assert newcomer.get("/history", headers=HTML).headers["location"] == "/password"
        post_form(
            newcomer, "/password", current=PASSWORD, password="my own password", repeat="my own password"
        )
        assert newcomer.get("/history", headers=HTML).status_code == 200


def test_the_websocket_is_checked_on_opening_and_on_every_message(server, staff):
    cookie = logins.sign_in("clinician", PASSWORD)
    for refused in ({}, {"cookie": cookie, "origin": "http://localhost:1"}):
        with pytest.raises(InvalidStatus), socket(server, **refused):
            pass
    rerun = BackMsg(rerun_script={}).SerializeToString()
    with socket(server, cookie) as tab:
        tab.send(rerun)
        assert tab.recv(timeout=60)
    with socket(server, cookie) as tab:
        accounts.set_active(staff.admin, "clinician", False)
        tab.send(rerun)
        with pytest.raises(ConnectionClosed):
            tab.recv(timeout=60)


def test_an_event_never_interrupts_the_run_before_it(server):
    endings = []
    with socket(server, logins.sign_in("admin", PASSWORD)) as tab:
        for _ in range(3):
            tab.send(BackMsg(rerun_script={"page_name": "history"}).SerializeToString())
        while len(endings) < 3:
            message = ForwardMsg.FromString(tab.recv(timeout=60))
            if message.HasField("script_finished"):
                endings.append(message.script_finished)
    assert endings == [ForwardMsg.FINISHED_SUCCESSFULLY] * 3


def test_only_a_local_first_visit_creates_the_administrator(data_dir):
    first = {"name": "first", "password": PASSWORD, "repeat": PASSWORD}
    with Server(data_dir, {"MEDCORE_HOSTNAME": "localhost"}) as server, client(server.url) as visitor:
        assert "medcore user add" in visitor.get("/setup").text
        assert visitor.post("/setup", data=first).status_code == 403
    with Server(data_dir) as server, client(server.url) as visitor:
        assert visitor.get("/sign-in").headers["location"] == "/setup"
        for foreign in ({"host": "other.invalid"}, {"x-forwarded-for": "127.0.0.1"}):
            assert post_form(visitor, "/setup", foreign, **first).status_code == 400
        assert not accounts.any_exist()
        assert post_form(visitor, "/setup", **first).headers["location"] == "/"
        assert logins.identify(visitor.cookies[logins.COOKIE]).role is Role.ADMIN
        assert visitor.post("/setup", data=first | {"name": "second"}).headers["location"] == "/sign-in"


def test_a_download_is_only_for_the_person_it_was_offered_to(staff):
    token = downloads.offer(staff.clinician, "button", "a.csv", lambda: "ż")
    assert downloads.fetch(staff.clinician, token).data == "\ufeffż".encode()
    with pytest.raises(downloads.NotFoundError):
        downloads.fetch(staff.admin, token)


def test_a_library_warning_does_not_put_a_patient_in_the_log(server):
    malformed = dicom(retina()[::2, ::2], "rgb", PatientID="zqxmark" * 10, SpecificCharacterSet="ISO_IR 192")
    file = Upload("eye.dcm", malformed.replace(b"ISO_IR 192", b"zqxmark 92"))
    with client(server.url, "clinician") as caller:
        assert caller.post("/api/v1/cases", **examples.request("fundus", file)).status_code == 422
    assert "zqxmark" not in server.log.read_text()


def test_logged_errors_say_where_but_not_what():
    name = "zqx" + "mark"
    try:
        try:
            raise KeyError(name)
        except KeyError as error:
            raise ValueError(name) from error
    except ValueError as error:
        details = (type(error), error, error.__traceback__)
        record = record_without_messages("log", logging.ERROR, "", 1, "failed: %s", (error,), details)
    line = logging.Formatter().format(record)
    assert name not in line
    assert all(word in line for word in ("KeyError", "ValueError", "test_guard.py"))
