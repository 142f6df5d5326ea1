import numpy as np
import pytest
from msgspec.structs import replace

from fnd import Detector
from fnd.errors import ConflictError, InputError, NotFoundError, SetupError
from fnd.models.bundle import load_bundle
from fnd.models.linear import HEAD_WEIGHTS
from fnd.pipeline.upgrading.activating import find_bundle
from fnd.posts.post import Post
from fnd.settings import Settings
from fnd.store import activations
from fnd.store.evidence_tables import claim_vectors
from fnd.web.checker import Checker
from tests.review.steps import audited
from tests.store.steps import rows

TEXT = "The bus was late again today."


def test_rollbacks_undo_activations_in_turn_and_all_is_audited(database, variant):
    first, second = variant("first"), variant("second")
    assert [activations.register(database, each, "ann") for each in (first, first, second)] == [
        True,
        False,
        True,
    ]
    for each in (first, second, second):
        activations.activate(database, each.id, "ann")
    listed = [(each["id"], each["active"]) for each in activations.list_bundles(database)]
    assert listed == [(first.id, False), (second.id, True)]
    assert [activations.roll_back(database, "ann").active for _ in range(2)] == [first.id, None]
    with pytest.raises(ConflictError):
        activations.roll_back(database, "ann")
    changes = [detail["change"] for _, detail in audited(database, "model")]
    assert changes == ["register"] * 2 + ["activate"] * 2 + ["rollback"] * 2


def test_a_bundle_is_found_by_any_unique_start(embedded_database, variant):
    first, second = variant("mine-1"), variant("mine-2")
    for each in (first, second):
        activations.register(embedded_database, each, "ann")
    for reference in (first.id, "mine-1", first.id.split("@")[1][:8]):
        assert find_bundle(embedded_database, reference).id == first.id
    assert find_bundle(embedded_database, "shipped").id == load_bundle().id
    for reference, error in (("mine", InputError), ("yours", NotFoundError), ("", NotFoundError)):
        with pytest.raises(error):
            find_bundle(embedded_database, reference)


def test_the_active_bundle_outranks_the_variable_but_not_the_option(
    embedded_database, variant, fnd_command, tmp_path, monkeypatch
):
    own, new = variant("own"), variant("new")
    monkeypatch.setenv("FND_MODEL", str(tmp_path / "own"))
    detector, checker = Detector(), Checker(Settings(), embedded_database)

    def in_use():
        return {detector.check(TEXT)[0].model, checker.check([Post("1", text=TEXT)])[0].model}

    assert in_use() == {own.id}
    assert fnd_command("models", "activate", tmp_path / "new")[0]["active"] == new.id
    assert in_use() == {new.id}
    assert (Detector().bundle.id, Detector(tmp_path / "own").bundle.id) == (new.id, own.id)
    assert fnd_command("models", "rollback") == [{"active": None, "previous": new.id, "changed": True}]
    assert in_use() == {own.id}


@pytest.mark.parametrize("languages", [["en"], ["uk"]])
def test_a_bundle_that_cannot_score_is_not_activated(variant, fnd_command, tmp_path, languages):
    variant("bad", {name: np.zeros(3) for name in HEAD_WEIGHTS}, languages=languages)
    with pytest.raises(SetupError, match="was not activated"):
        fnd_command("models", "activate", tmp_path / "bad")
    assert fnd_command("models", "list") == []


@pytest.mark.parametrize("name", ["payload", "{folder}", "{folder}/payload", "wave"])
def test_loading_a_bundle_runs_no_code_from_it(variant, tmp_path, monkeypatch, name):
    folder, mark = tmp_path / "coded", tmp_path / "ran"
    variant("coded", spacy=name.format(folder=folder))
    for path, text in {
        "payload/__init__.py": f"open({str(mark)!r}, 'w').close()",
        "payload-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: payload\nVersion: 1.0\n",
    }.items():
        (folder / path).parent.mkdir()
        (folder / path).write_text(text)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    with pytest.raises(SetupError, match="install it as a package"):
        Detector(folder).check(TEXT)
    assert not mark.exists()


def test_a_new_encoder_gets_claim_vectors_of_its_own(variant, fnd_command, tmp_path, embedded_database):
    claim, shipped = "Drinking bleach cures the flu within a day", load_bundle().manifest.claim_encoder
    (tmp_path / "claims.csv").write_text(f"id,claim,rating\nc,{claim},false\n")
    fnd_command("claims", "import", tmp_path / "claims.csv")
    other = replace(shipped, layers=1)
    variant("shallow", claim_encoder=other)
    fnd_command("models", "activate", tmp_path / "shallow")
    stored = {row.encoder: bytes(row.vector) for row in rows(embedded_database, claim_vectors)}
    assert stored.keys() == {shipped.id, other.id}
    assert stored[shipped.id] != stored[other.id]
    assert Detector().check(claim)[0].matches[0].similarity > 0.95
