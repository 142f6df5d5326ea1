import os
import subprocess
import sys

import pytest

from fnd.cli.feature_process import feature_process
from fnd.errors import FndError, SetupError
from fnd.models.bundle import load_bundle
from fnd.pipeline.stages import in_this_process
from fnd.posts.post import Post

SCRIPT = """
import importlib.util, os, sys
from fnd.cli.main import main
os._exit = sys.exit
try:
    main()
except SystemExit as end:
    assert not end.code
print(sorted({"torch", "scipy", "spacy", "onnx", "numpy", "sqlalchemy"} & set(sys.modules)))
assert importlib.util.find_spec("torch")
"""


def imported_by(*arguments):
    command = [sys.executable, "-c", SCRIPT, *arguments]
    return subprocess.check_output(command, env=os.environ | {"FND_DEVICE": "cpu"}, text=True).splitlines()[
        -1
    ]


def test_commands_import_only_what_they_use(home):
    assert imported_by("--help") == "[]"
    assert imported_by("check", "--text", "Rain is due") == "['numpy']"
    assert imported_by("demo") == "['numpy', 'spacy']"


def test_the_feature_process_gives_what_this_one_does_and_its_end_is_an_error():
    manifest, posts = load_bundle().manifest, [Post("1", title="SHOCKING!!!", text="They h&iacute;de it")]
    setup = manifest.features, manifest.languages, manifest.spacy
    with feature_process() as analyser:
        assert analyser(*setup)(posts) == in_this_process(*setup)(posts)
        with pytest.raises(SetupError, match="spacy download nowhere"):
            analyser(*setup[:2], "nowhere")(posts)
        analyse = analyser(*setup)
        analyse.args[0].kill()
        with pytest.raises(FndError, match="ended with status -9"):
            analyse(posts)
