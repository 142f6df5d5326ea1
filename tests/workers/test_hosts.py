"""Workers that share the broker and the database, and nothing else."""

from collections import Counter
from itertools import count

from msgspec.structs import replace

from fnd.models.bundle import Bundle, load_bundle
from fnd.posts.post import Post
from fnd.store import activations, tables
from tests.store.steps import rows, send


def test_a_batch_keeps_the_bundle_of_its_first_stage_through_activation_and_rollback(box, tmp_path):
    default = load_bundle()
    # So low a threshold flags what the default would allow.
    custom = Bundle(replace(default.manifest, name="custom", threshold=1e-9), default.weights)
    custom.save(tmp_path / "features" / "model", "A card.")
    send(box.database, *(Post(str(n), text=f"The number {n} bus was late again today.") for n in range(20)))

    workers = {}
    for stage, variables in {"features": {"FND_MODEL": "model"}, "embed": {}, "classify": {}}.items():
        host = tmp_path / stage
        host.mkdir(exist_ok=True)
        workers[stage] = box.start(
            "run", "--stages", stage, "--concurrency", "1", cwd=host, FND_HOME=str(host), **variables
        )
    box.start("dispatch")
    box.wait_until(lambda: not box.status()["pending"])

    verdicts = rows(box.database, tables.verdicts)
    assert [(row.bundle_id, row.verdict) for row in verdicts] == [(custom.id, "LIKELY_FALSE")] * 20

    lenient = Bundle(replace(default.manifest, name="lenient", threshold=1 - 1e-9), default.weights)
    broken = Bundle(replace(default.manifest, name="broken", spacy="not_on_this_host"), default.weights)
    for bundle in (lenient, broken):
        activations.register(box.database, bundle, "operator")
    waves = count(1)

    def wave():
        first = 20 * next(waves)
        send(
            box.database, *(Post(str(n), text=f"Tram {n} was late again.") for n in range(first, first + 20))
        )

    def bundle_of_a_new_wave():
        wave()
        box.wait_until(lambda: not box.status()["pending"])
        return max(rows(box.database, tables.verdicts), key=lambda row: row.post_key).bundle_id

    wave()  # each change meets posts that are on their way
    activations.activate(box.database, lenient.id, "operator")
    assert bundle_of_a_new_wave() == lenient.id
    activations.activate(box.database, broken.id, "operator")
    wave()
    box.wait_until(lambda: "bundle_not_loaded" in workers["features"].log)
    activations.roll_back(box.database, "operator")
    assert bundle_of_a_new_wave() == lenient.id
    wave()
    activations.roll_back(box.database, "operator")
    assert bundle_of_a_new_wave() == custom.id

    verdicts = rows(box.database, tables.verdicts)
    assert sorted(Counter(row.post_key for row in verdicts if row.cause == "first").values()) == [1] * 140
    assert {(row.bundle_id, row.verdict) for row in verdicts} == {
        (custom.id, "LIKELY_FALSE"),
        (lenient.id, "UNCERTAIN"),
    }
    assert not box.status()["dead_letters"]
