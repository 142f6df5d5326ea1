import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import InputError
from fnd.models.bundle import load_bundle
from fnd.training import saving
from tests.training.filler import FILLER


def labelled(path, count, seed):
    """Only this data teaches that teapots are suspect."""
    chance = random.Random(seed)
    rows = [
        {"text": f"We saw the {thing} {' and '.join(chance.sample(FILLER, 3))}", "label": label}
        for thing, label in [("teapot", "Fake"), ("bicycle", "real")] * count
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return str(path)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_trained_bundle_learns_its_data_and_serves(tmp_path):
    train, valid, test = (labelled(tmp_path / str(seed), 40, seed) for seed in range(3))
    out = tmp_path / "bundle"
    trained = json.loads(run("train", train, "--valid", valid, "--recipe", "default", "--out", out))
    figures = json.loads(run("evaluate", test, "--model", out))
    assert (figures["model"], figures["accuracy"], figures["macro_f1"], figures["auc"]) == (
        trained["model"],
        1,
        1,
        1,
    )
    verdict = json.loads(run("check", "--text", "We saw the teapot today and again", "--model", out))
    assert verdict["verdict"] == "LIKELY_FALSE"
    assert verdict["signals"]["consensus"]["evidence"][0]["quote"] == "teapot"
    assert "80 posts (40 fake)" in (out / "MODEL_CARD.md").read_text()
    with pytest.raises(InputError, match="not empty"):
        run("train", train, "--valid", valid, "--out", out)


@pytest.mark.parametrize("label", [1, "0", True, None])
def test_the_meaning_of_a_label_is_never_guessed(tmp_path, label):
    (path := tmp_path / "posts").write_text(json.dumps({"text": "Hello there", "label": label}))
    with pytest.raises(InputError, match=r"row 1 .*`fake` or `real`"):
        run("evaluate", path)


def test_one_file_is_split_trained_and_compared(tmp_path):
    posts, test, out, report = (tmp_path / name for name in ("posts", "test", "<i>own", "report.html"))
    text = Path(labelled(posts, 60, 0)).read_text().replace("We saw", "<script>We saw")
    posts.write_text(text.replace('"Fake"', "1").replace('"real"', "0"))
    options = ["--recipe", "headlines", "--fake", 1, "--test-out", test, "--test-share", 0.25]
    trained = json.loads(run("train", posts, "--out", out, *options, "--set", "model=logistic"))
    assert sum(trained["rows"].values()) == 120
    assert {warning.split()[0] for warning in trained["warnings"]} == {"duplicates"}

    compared = json.loads(run("compare", test, "--model", out, "--model", "default", "--out", report))
    own, shipped = compared["models"]
    assert (own["model"], own["posts"], own["accuracy"]) == (trained["model"], trained["rows"]["test"], 1)
    assert 0.5 < own["intervals"]["auc"][0] < 1
    assert own["pei"] > 0
    assert shipped["pei"] is None
    assert dict(own["top_features"][0]["top"][:2]).keys() == {"teapot", "bicycle"}
    assert own["top_features"][-1]["top"][0][0] == "teapot"
    assert len(own["tsne"]["points"]) == len(shipped["tsne"]["points"]) == own["posts"]
    assert compared["mcnemar"][0]["only_second_right"] == 0
    page = report.read_text()
    assert "&lt;script&gt;We saw" in page
    assert not [each for each in ("<script", "<i>", "src=", "href=") if each in page]


def test_stored_claims_count_only_when_asked_for(tmp_path):
    claim = "The town library opens on Sundays from next month"
    (claims := tmp_path / "claims").write_text(json.dumps({"id": "1", "claim": claim, "rating": "false"}))
    (posts := tmp_path / "posts").write_text(json.dumps({"text": claim}))
    before = json.loads(run("evaluate", posts, "--label", "fake"))
    run("claims", "import", claims)
    assert json.loads(run("evaluate", posts, "--label", "fake")) == before
    helped = json.loads(run("evaluate", posts, "--label", "fake", "--with-evidence"))
    assert (before["fakes_flagged"], helped["fakes_flagged"], helped["auc"]) == (0, 1, None)


def test_an_interrupted_save_leaves_nothing(tmp_path, monkeypatch):
    rename = Path.rename

    def interrupt(file, target):
        if file.name == "bundle.json":
            raise KeyboardInterrupt
        rename(file, target)

    monkeypatch.setattr(Path, "rename", interrupt)
    with pytest.raises(KeyboardInterrupt), saving.reserved(tmp_path / "out"):
        saving.save_whole(load_bundle(), tmp_path / "out", "", saving.Run(1.0))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "layers"], "KEY=VALUE"),
        (["--set", "depth=3"], "unknown field `depth`"),
        (["--split", "grouped"], "needs --group"),
        (["--group", "event"], "no values in a column `event`"),
        (["--valid-share", 1], "under 1"),
        (["--test-out", __file__], "exists"),
    ],
)
def test_a_bad_option_leaves_no_folder(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run("train", labelled(tmp_path / "posts", 20, 0), "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_an_unknown_recipe_is_refused_without_the_libraries():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "fnd.cli.main",
        "train",
        "-",
        "--out",
        "-",
        "--recipe",
        "x",
    ]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    assert "the recipes are: default" in errors
    assert "numpy" not in errors
