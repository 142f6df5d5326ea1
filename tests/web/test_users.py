import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import ConflictError, ForbiddenError, InputError, NotFoundError, TooManyError
from fnd.review.users import accounts, login, throttle
from fnd.store.audit.verification import verify
from fnd.store.tables.users import known_browsers, login_attempts, sessions, users
from tests.review.steps import audited
from tests.store.steps import rows

pytestmark = pytest.mark.usefixtures("quick_hashes")


def attempt(database, name, password, address="192.0.2.1", browser="new", seconds=60):
    """The session, or the type of the refusal."""
    try:
        return login.log_in(database, name, password, address, browser, seconds)[1]
    except (ForbiddenError, TooManyError) as error:
        return type(error)


def test_the_commands_print_one_object_a_change():
    def run(line):
        return json.loads(CliRunner().invoke(app, ["users", *line.split()]).stdout)

    added = run("add ann --role moderator")
    assert added.keys() == {"name", "role", "token", "password"}
    assert run("reset-token ann")["token"] != added["token"]
    assert run("reset-password ann")["password"] != added["password"]
    assert run("set-role ann auditor") == {"name": "ann", "role": "auditor"}
    assert run("revoke ann")["revoked"]
    assert run("list").keys() == {"name", "role", "added_at", "revoked_at"}


def test_bad_names_and_roles_are_refused(lite):
    lite.login("Ann", "admin")
    for name, role in [
        ("fnd", "admin"),
        ("Operator", "admin"),
        ("a b", "admin"),
        ("a\n", "admin"),
        ("b", "root"),
    ]:
        with pytest.raises(InputError):
            accounts.add_user(lite.database, name, role, "fnd")
    with pytest.raises(ConflictError):
        accounts.add_user(lite.database, "aNN", "admin", "fnd")
    with pytest.raises(NotFoundError):
        accounts.revoke(lite.database, "bob\0", "fnd")


def test_changes_take_effect_at_once_are_audited_and_store_no_secret(database):
    first = accounts.add_user(database, "ann", "moderator", "root")
    session = attempt(database, "ann", first["password"], browser="her browser")
    stored = repr([rows(database, each) for each in (users, sessions, known_browsers, login_attempts)])
    assert "$argon2id$" in stored
    assert not any(each in stored for each in (first["token"], first["password"], session, "192.0.2.1"))

    accounts.change_role(database, "ann", "auditor", "root")
    assert login.user_with_session(database, session) == ("ann", "auditor")
    token = accounts.reset_token(database, "ann", "root")["token"]
    assert [accounts.user_with_token(database, each) for each in (first["token"], token)] == [
        None,
        ("ann", "auditor"),
    ]
    password = accounts.reset_password(database, "ann", "root")["password"]
    assert login.user_with_session(database, session) is None
    assert attempt(database, "ann", first["password"]) is ForbiddenError
    assert login.user_with_session(database, attempt(database, "ann", password, seconds=-1)) is None

    session = attempt(database, "ann", password)
    accounts.revoke(database, "ann", "root")
    assert accounts.user_with_token(database, token) is login.user_with_session(database, session) is None
    assert attempt(database, "ann", password) is ForbiddenError
    with pytest.raises(ConflictError):
        accounts.reset_token(database, "ann", "root")
    changes = [(actor, detail["change"]) for actor, detail in audited(database, "user")]
    assert changes == [("root", each) for each in ("added", "role", "token", "password", "revoked")]
    assert verify(database).fault is None


def test_changing_ones_password_needs_the_present_one_and_ends_other_sessions(lite):
    database, old = lite.database, lite.login("admin")["password"]
    kept, other = attempt(database, "admin", old), attempt(database, "admin", old)
    with pytest.raises(ForbiddenError):
        login.change_password(database, "admin", "a guess", "a long enough password", kept)
    with pytest.raises(InputError):
        login.change_password(database, "admin", old, "short", kept)
    login.change_password(database, "admin", old, "a long enough password", kept)
    assert [bool(login.user_with_session(database, each)) for each in (kept, other)] == [True, False]
    assert isinstance(attempt(database, "admin", "a long enough password"), str)


def test_wrong_passwords_meet_the_same_limit_whether_or_not_the_name_exists(site):
    password = site.login("admin")["password"]
    for name in ("admin", "nobody", "\0\ud800"):
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(lambda _, name=name: attempt(site.database, name, "wrong"), range(8)))
        assert (found.count(ForbiddenError), found.count(TooManyError)) == (5, 3)
    assert attempt(site.database, "ADMIN", password) is TooManyError
    assert isinstance(attempt(site.database, "admin", password, address="192.0.2.2"), str)
    with site.database.transaction() as connection:
        connection.execute(login_attempts.update().values(expires=0))
    assert all(isinstance(attempt(site.database, "admin", password, browser=str(n)), str) for n in range(7))


def test_using_up_a_names_attempts_leaves_its_owners_browser_working(lite):
    database, password = lite.database, lite.login("admin")["password"]
    attempt(database, "admin", password, browser="own")
    for number in range(throttle.PER_NAME):
        assert attempt(database, "admin", "wrong", f"192.0.2.{number}") is ForbiddenError
    assert attempt(database, "admin", password, "198.51.100.1") is TooManyError
    assert isinstance(attempt(database, "admin", password, "198.51.100.1", browser="own"), str)


def test_one_network_cannot_try_many_names(lite, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ADDRESS", 3)
    found = [attempt(lite.database, f"name{n}", "wrong", f"2001:db8::{n}") for n in range(4)]
    assert found == [ForbiddenError] * 3 + [TooManyError]
