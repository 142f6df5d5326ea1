import pytest
from alembic import command
from sqlalchemy import inspect

from fnd.posts.post import Post
from fnd.settings import Settings
from fnd.store.audit.verification import verify
from fnd.store.database import Database
from fnd.store.reading.record import read_record
from fnd.store.schema import alembic_config, upgrade
from fnd.store.tables import inbox, metadata, verdicts
from tests.store.steps import assess, commit, rows, send, take


def schema_of(connection):
    found = inspect(connection)
    return {name: {each["name"] for each in found.get_indexes(name)} for name in found.get_table_names()}


def judge(database, action, *posts):
    send(database, *posts)
    lease, found = take(database)
    for each in found.values():
        each.action = action
    commit(database, lease, found)


@pytest.fixture(params=["sqlite", "postgres"])
def old(request):
    """At 0007, with posts. Today's code needs today's tables to store them, so those are dropped after."""
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    with Database(Settings(database_url=url)) as database:
        with database.transaction() as connection:
            command.upgrade(alembic_config(connection), "0007")
            released = schema_of(connection)
        upgrade(database)
        judge(database, "review", *(Post(each, text="Dam burst") for each in ("flagged", "mended", "gone")))
        judge(
            database, "allow", Post("fine", text="Hi"), Post("mended", text="Hi"), Post("gone", deleted=True)
        )
        send(database, Post("waiting", text="Hi"))
        with database.transaction() as connection:
            for table, indexes in schema_of(connection).items():
                if table not in released:
                    connection.exec_driver_sql(f"DROP TABLE {table}")
                    continue
                for index in indexes - released[table]:
                    connection.exec_driver_sql(f"DROP INDEX {index}")
            connection.exec_driver_sql("DELETE FROM hash_keys WHERE name = 'notice'")
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0007'")
        yield database


def test_a_database_from_before_cases_upgrades_whole(old):
    before = rows(old, verdicts)
    assert upgrade(old) == "0007"
    with old.transaction() as connection:
        command.check(alembic_config(connection))
    assert rows(old, verdicts) == before
    assert sum(row.total for row in rows(old, metadata.tables["verdict_hours"])) == len(before) == 5
    assert read_record(old, "flagged")["post"]["text"] == "Dam burst"
    assert verify(old).fault is None


def test_posts_that_awaited_review_are_assessed_again_once(old):
    upgrade(old)
    upgrade(old)
    assert [row.cause for row in rows(old, inbox)] == ["first", "upgrade"]
    assert sorted(each.id for each in assess(old).values()) == ["flagged", "waiting"]
