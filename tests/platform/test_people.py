import importlib
import inspect
import pkgutil
from datetime import timedelta

import pytest
from sqlalchemy import select, update

import clinic
from clinic import (
    accounts,
    audit,
    cases,
    drafts,
    erasure,
    exports,
    files,
    filing,
    history,
    jobs,
    local_models,
    logins,
    patients,
    pictures,
    reports,
    settings,
)
from clinic.access import CONSOLE, ClinicSettings, ForbiddenError, Role, SignedOutError
from clinic.environment import database
from clinic.passwords import ThrottledError, WrongPasswordError
from clinic.records import PatientDetails, Upload
from db.models import Login, PasswordAttempt, User, now
from medcore.errors import InputError
from tests.support import pulse
from tests.support.clinic import PASSWORD

SOMEONE = PatientDetails("P-002")
FOR_CLINICIANS = {
    drafts.start: ("pulse",),
    drafts.reopen: (1, 1),
    drafts.get: ("d",),
    drafts.unsaved: (),
    drafts.update: ("d",),
    drafts.discard: ("d",),
    filing.save: ("d", []),
    filing.saved_items: ("d",),
    filing.save_correction: ("d", pulse.case()),
    filing.submit: ("pulse", [], {}, pulse.case()),
    cases.sign: (1, 1, PASSWORD),
    cases.move: (1, 1, SOMEONE, "why", PASSWORD),
    cases.retract: (1, 1, "why", PASSWORD),
    cases.confirm_outcome: (1, 1, "fast"),
    patients.correct: (1, SOMEONE),
    files.export: ("f",),
    files.require_private_access: (),
    exports.history: (history.CaseFilter(),),
    jobs.start: ("pulse", "task"),
    jobs.latest: ("pulse", "task"),
}
FOR_ADMINISTRATORS = {
    accounts.add: ("new", Role.ADMIN, PASSWORD),
    accounts.list_all: (),
    accounts.set_role: ("clinician", Role.ADMIN),
    accounts.set_active: ("viewer", False),
    accounts.reset_password: ("admin", PASSWORD),
    audit.entries: (audit.AuditFilter(), 1),
    exports.audit_log: (audit.AuditFilter(),),
    cases.judged: ("pulse",),
    erasure.extent: (1,),
    erasure.erase: (1, "P-001", PASSWORD),
    local_models.add: ("pulse", b"", {}),
    local_models.activate: ("pulse", None),
    settings.store: (ClinicSettings(),),
}
FOR_EVERYONE = {
    "accounts.change_password", "cases.changes", "cases.get", "cases.visits", "downloads.fetch",
    "downloads.offer", "fhir.bundle", "files.read", "history.monthly_volumes", "history.search",
    "history.totals", "history.unsigned_count", "history.worklist", "local_models.versions",
    "logins.api_tokens", "logins.create_api_token", "logins.revoke_api_token", "logins.seconds_left",
    "logins.sign_out", "patients.get", "patients.known", "pictures.show", "reports.pdf",
}  # fmt: skip
NOT_OPERATIONS = {"access.acting", "access.reading", "revisions.signature"}


def test_every_operation_has_a_stated_role():
    modules = [
        importlib.import_module(f"clinic.{each.name}") for each in pkgutil.iter_modules(clinic.__path__)
    ]
    unlisted = {
        f"{module.__name__.removeprefix('clinic.')}.{name}"
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__
        and not name.startswith("_")
        and next(iter(inspect.signature(function).parameters), "") == "actor"
        and function not in FOR_CLINICIANS | FOR_ADMINISTRATORS
    }
    assert unlisted == FOR_EVERYONE | NOT_OPERATIONS


def test_operations_refuse_a_lower_role_and_an_ended_sign_in(team):
    pulse.save(team.clinician)
    for actor, operations in (
        (team.viewer, FOR_CLINICIANS | FOR_ADMINISTRATORS),
        (team.clinician, FOR_ADMINISTRATORS),
    ):
        for operation, arguments in operations.items():
            with pytest.raises(ForbiddenError):
                operation(actor, *arguments)
    logins.sign_out(team.admin)
    for operation, arguments in (FOR_CLINICIANS | FOR_ADMINISTRATORS | {cases.get: (1,)}).items():
        with pytest.raises(SignedOutError):
            operation(team.admin, *arguments)


def test_a_changed_role_binds_a_tab_that_is_already_open(staff):
    accounts.set_role(staff.admin, "clinician", Role.VIEWER)
    with pytest.raises(ForbiddenError):
        drafts.start(staff.clinician, "pulse")


def test_private_photographs_are_closed_to_viewers_and_never_leave_whole(staff):
    case_id = pulse.save(staff.clinician, upload=Upload("a.png", pulse.png(), private=True))
    file = cases.get(staff.viewer, case_id).files["trace"]
    assert pictures.show(staff.clinician, file.id).startswith(b"\xff\xd8")
    for look in (
        lambda: pictures.show(staff.viewer, file.id),
        lambda: reports.pdf(staff.viewer, case_id, with_private=True),
        lambda: files.export(staff.admin, file.id),
    ):
        with pytest.raises(ForbiddenError):
            look()


def test_secrets_are_stored_only_as_hashes(staff, data_dir):
    tokens = [logins.sign_in("ADMIN ", PASSWORD), logins.create_api_token(staff.admin, "lab")]
    with pytest.raises(WrongPasswordError):
        logins.sign_in(PASSWORD, "typed in the wrong box")
    stored = b"".join(file.read_bytes() for file in data_dir.iterdir())
    assert not any(secret.encode() in stored for secret in (PASSWORD, *tokens))
    with database().reading() as session:
        assert session.scalar(select(User.password_hash)).startswith("$argon2id$")


@pytest.mark.parametrize("name", ["admin", "no such account"])
def test_wrong_passwords_are_throttled_whether_or_not_the_account_exists(team, name):
    for _ in range(5):
        with pytest.raises(WrongPasswordError, match="name or the password"):
            logins.sign_in(name, "wrong")
    with pytest.raises(ThrottledError, match="5 min"):
        logins.sign_in(name, PASSWORD)
    assert logins.sign_in("viewer", PASSWORD)
    with database().writing() as session:
        session.execute(update(PasswordAttempt).values(at=now() - timedelta(minutes=6)))
    assert logins.sign_in("admin", PASSWORD)


@pytest.mark.parametrize(
    ("column", "limit"), [("active_at", timedelta(minutes=15)), ("created_at", timedelta(hours=12))]
)
def test_a_sign_in_ends_when_idle_and_when_old(team, column, limit):
    def age(by):
        with database().writing() as session:
            session.execute(update(Login).values({column: now() - by}))

    age(limit - timedelta(minutes=1))
    assert logins.seconds_left(team.viewer, active=False) == pytest.approx(60, abs=20)
    age(limit)
    with pytest.raises(SignedOutError):
        logins.seconds_left(team.viewer, active=True)


def test_disabling_ends_tabs_and_tokens_for_good(team):
    token = logins.create_api_token(team.clinician, "lab")
    accounts.set_active(team.admin, "clinician", False)
    with pytest.raises(WrongPasswordError):
        logins.sign_in("clinician", PASSWORD)
    accounts.set_active(team.admin, "clinician", True)
    with pytest.raises(SignedOutError):
        history.unsigned_count(team.clinician)
    with pytest.raises(SignedOutError):
        logins.identify(token, for_api=True)


def test_changing_a_password_signs_out_other_browsers(staff):
    other = logins.sign_in("viewer", PASSWORD)
    accounts.change_password(staff.viewer, PASSWORD, "another long password")
    assert history.unsigned_count(staff.viewer) == 0
    with pytest.raises(SignedOutError):
        logins.identify(other)
    assert logins.sign_in("viewer", "another long password")


def test_a_password_that_an_administrator_chose_must_be_changed(staff):
    accounts.reset_password(staff.admin, "viewer", "a temporary password")
    assert logins.identify(logins.sign_in("viewer", "a temporary password")).must_change_password


def test_the_last_administrator_stays(staff):
    with pytest.raises(InputError, match="only administrator"):
        accounts.set_active(staff.admin, "admin", False)
    with pytest.raises(InputError, match="only administrator"):
        accounts.set_role(staff.admin, "admin", Role.VIEWER)
    assert accounts.list_all(CONSOLE)[0] == accounts.Account(1, "admin", Role.ADMIN, True)
    with pytest.raises(ForbiddenError):
        accounts.create_first_administrator("late", PASSWORD)


def test_every_spelling_that_finds_an_account_shares_its_attempts(team):
    for spelling in ("viewer", "VIEWER", " viewer", "viewer\0", "vie\0wer"):
        with pytest.raises(WrongPasswordError):
            logins.sign_in(spelling, "wrong")
    with pytest.raises(ThrottledError):
        logins.sign_in("viewer\0\0", PASSWORD)
