import shutil
import ssl
import subprocess
from contextlib import contextmanager

import pytest
import trustme
from playwright.sync_api import expect

from benchmarks import examples, harness
from benchmarks.harness import MEDCORE, Server
from clinic import accounts
from clinic.environment import Environment
from medcore.errors import MedCoreError
from tests.conftest import ROOT
from tests.support.clinic import PASSWORD, hire
from tests.support.http import client, post_form


@pytest.fixture
def trusted(tmp_path):
    """Write a certificate for localhost, and return a context that trusts it."""
    authority = trustme.CA()
    issued = authority.issue_cert("localhost")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "certificate.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    return ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())


@contextmanager
def documented_nginx(folder, server):
    if not shutil.which("nginx"):
        pytest.skip("nginx is not installed")
    port = harness.free_port()
    site = (ROOT / "docs/nginx.conf").read_text()
    site = site.replace(":8501", f":{server.port}").replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("/etc/ssl/medcore", str(folder))
    scratch = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {scratch}\n{site} }}")
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            harness.wait_for_port(port, process)
            yield f"https://localhost:{port}"
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("settings", "has_certificate"),
    [({}, False), ({}, True), ({"hostname": "a"}, False), ({"proxy": "::1"}, False)],
)
def test_listening_beyond_loopback_without_tls_is_refused(settings, has_certificate):
    for address in ("0.0.0.0", None):
        with pytest.raises(MedCoreError, match="needs TLS"):
            Environment(**settings).check_listening(address, has_certificate)


def test_direct_tls(staff, data_dir, tmp_path, trusted):
    command = [MEDCORE, "serve", "--certificate", "certificate.pem", "--key", "key.pem", "--port"]
    with (
        Server(data_dir, command=command) as server,
        client(f"https://localhost:{server.port}", verify=trusted) as visitor,
    ):
        assert (
            "Secure" in post_form(visitor, "/sign-in", name="viewer", password=PASSWORD).headers["set-cookie"]
        )
        assert visitor.get("/history").status_code == 200


def test_the_documented_nginx_set_up(staff, data_dir, tmp_path, trusted, visit):
    declared = {"MEDCORE_HOSTNAME": "localhost", "MEDCORE_PROXY": "127.0.0.1"}
    with Server(data_dir, declared) as server, documented_nginx(tmp_path, server) as url:
        with client(url, verify=trusted) as visitor:
            assert "strict-transport-security" in visitor.get("/sign-in").headers
        with client(f"http://localhost:{server.port}") as visitor:
            assert "needs TLS" in visitor.get("/sign-in", headers={"x-forwarded-proto": "http"}).text

        page = visit(url, "clinician", ignore_https_errors=True)
        assert next(cookie for cookie in page.context.cookies() if "login" in cookie["name"])["secure"]
        harness.open_page(page, "Glaucoma screening")
        harness.upload(page, examples.upload("fundus"))
        harness.save_case(page, "P-001", PASSWORD)
        expect(page.get_by_text("Signed by clinician")).to_be_visible()

    with (
        Server(data_dir, {"MEDCORE_HOSTNAME": "localhost"}) as server,
        documented_nginx(tmp_path, server) as url,
        client(url, verify=trusted) as visitor,
    ):
        assert "undeclared proxy" in visitor.get("/sign-in").text


def test_two_servers_share_one_postgresql(data_dir, postgres_url, monkeypatch):
    monkeypatch.setenv("MEDCORE_DATABASE_URL", postgres_url)
    staff = hire()
    with Server(data_dir) as one, Server(data_dir) as other, client(one.url, "clinician") as caller:
        request = examples.request("fundus") | {"headers": {"idempotency-key": "visit-1"}}
        first, repeated = (caller.post(f"{each.url}/api/v1/cases", **request).json() for each in (one, other))
        assert first == repeated
        case = first[0]["case"]
        (file,) = case["files"].values()
        assert caller.get(f"{other.url}/files/{file['id']}").headers["content-type"] == "image/jpeg"
        assert caller.get(f"{other.url}/cases/{case['id']}/report").content.startswith(b"%PDF")
        accounts.set_active(staff.admin, "clinician", False)
        assert [caller.get(f"{each.url}/session").status_code for each in (one, other)] == [401, 401]
