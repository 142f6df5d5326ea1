import os
import subprocess
import sys

SCRIPT = """
import sys
from fnd.cli.main import main
try:
    main()
except SystemExit as end:
    assert not end.code
print(sorted({"torch", "scipy", "onnx", "numpy", "sqlalchemy"} & set(sys.modules)))
import importlib.util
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
