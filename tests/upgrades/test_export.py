import msgspec

from fnd.posts.post import Post
from fnd.review.audit.labels import labelled_posts
from fnd.review.cases import members_for, open_case
from fnd.review.erasure.erasing import erase
from fnd.training.examples import read_examples, read_rows
from fnd.training.splits import split
from tests.review import steps
from tests.store.steps import send


def decided(database, post_id, action="remove"):
    case = steps.case_of(database, post_id, text=f"What {post_id} said")
    return case, steps.decide(database, case, action)


def test_only_what_people_ruled_and_still_holds_is_exported(database, tmp_path):
    decided(database, "edited")
    send(database, Post("edited", text="Something harmless"))
    decided(database, "allowed", "allow")
    first_case, decision = decided(database, "appealed")
    steps.assessed(database, "inherited", text="A copy")
    steps.rule_automatically(database, "inherited", decision.id, "remove")
    steps.decide(database, steps.appeal(database, "appealed").case_id, "allow", user="bob")
    steps.undo(database, decided(database, "undone")[1].id)
    decided(database, "erased")
    erase(database, post_id="erased")
    steps.apply_all(database)

    exported = [each.as_row() for each in labelled_posts(database)]
    assert [(row["text"], row["label"], row["origin"]) for row in exported] == [
        ("What appealed said", "real", "appeal"),
        ("What allowed said", "real", "flagged"),
        ("What edited said", "fake", "flagged"),
    ]
    assert exported[0]["case"] == str(first_case)
    (tmp_path / "rows.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(exported))
    assert [each.fake for each in read_examples(tmp_path / "rows.jsonl")] == [False, False, True]


def test_an_export_of_undated_posts_splits_by_time(embedded_database, tmp_path):
    for number in range(4):
        decided(embedded_database, f"p{number}", "allow" if number % 2 else "remove")
    steps.apply_all(embedded_database)
    exported = [each.as_row() for each in labelled_posts(embedded_database)]
    (tmp_path / "rows.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(exported))
    parts = split(read_rows(tmp_path / "rows.jsonl"), {"validation": 0.5}, seed=0, by_time=True)
    assert {row.id for row in parts["validation"]} == {"p2", "p3"}


def test_a_flood_gives_a_few_rows(embedded_database, fnd_command):
    database = embedded_database
    keys = [steps.assessed(database, f"p{n}", text=f"Wording {n % 4}")[0] for n in range(12)]
    with database.transaction() as connection:
        case = open_case(connection, "flagged", members_for(connection, database, keys))
    steps.decide(database, case)
    steps.apply_all(database)
    assert sorted(row["text"] for row in fnd_command("models", "export")) == [
        f"Wording {n}" for n in range(4)
    ]
    assert len(fnd_command("models", "export", "--per-decision", 2)) == 2
    assert fnd_command("models", "export", "--to", "2020-01-01") == []
