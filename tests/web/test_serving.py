"""`fnd serve` and `fnd demo`, as processes."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import SetupError, UnavailableError
from fnd.pipeline import background
from fnd.web.listening import listen
from tests.web.clients import log_in

FND = Path(sys.executable).with_name("fnd")


@contextmanager
def running(*arguments, env, **streams):
    with subprocess.Popen([FND, *arguments], env=os.environ | env, text=True, **streams) as process:
        watchdog = threading.Timer(180, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0, "") as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(app, ["serve", "--port", str(port)])
    assert f"port {port} (it is in use)" in str(result.exception)


def test_serve_assesses_what_is_posted_and_stops_cleanly(lite):
    with running("serve", "--port", "0", env={"FND_HTTP_PORT": "0"}, stderr=subprocess.PIPE) as process:
        addresses = (event["address"] for event in map(json.loads, process.stderr) if "address" in event)
        monitor, address = next(addresses), next(addresses)
        assert address.startswith("http://127.0.0.1:")
        with httpx.Client(base_url=address, headers=lite.bearer("service")) as client:
            client.post(
                "/v1/posts", json={"posts": [{"id": "private", "text": "The library opens at nine."}]}
            )
            while not client.get("/v1/posts/private").json()["verdicts"]:
                time.sleep(0.05)
            assert client.get(f"{monitor}/v1/posts/private").status_code == 404
        assert httpx.get(f"{address}/metrics").status_code == 401
        assert 'fnd_ready{process="serve"} 1' in httpx.get(f"{monitor}/metrics").text
        process.terminate()
        logs = process.stderr.read()
        assert (process.wait(), json.loads(logs.splitlines()[-1])["event"]) == (0, "stopped")
        assert "private" not in logs


def test_on_a_terminal_the_demo_serves_the_samples_from_a_home_that_it_deletes(tmp_path, home):
    (scratch := tmp_path / "scratch").mkdir()
    env = {"TMPDIR": str(scratch), "FND_DATABASE_URL": f"sqlite:///{home}/own.db"}
    ours, theirs = pty.openpty()
    with running("demo", "--port", "0", "--no-browser", env=env, stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        with os.fdopen(ours, encoding="utf-8") as terminal:
            printed = ""
            while "Ctrl-C" not in printed:
                printed += next(terminal)
            address, token = re.search(r"pages are at (\S+)", printed)[1], re.search(r"fnd_\S+", printed)[0]
            with httpx.Client(base_url=address) as browser:
                assert (
                    log_in(browser, "mira", re.search(r"mira +moderator +(\S+)", printed)[1]).status_code
                    == 303
                )
                assert "velmora" in browser.get("/queue").text
                cases = browser.get("/v1/cases", headers={"Authorization": f"Bearer {token}"}).json()["cases"]
            assert "appeal" in {case["kind"] for case in cases}
            assert max(case["size"] for case in cases) >= 4
            process.send_signal(signal.SIGTERM)
            assert process.wait() == 0
    assert not home.exists()
    assert not list(scratch.glob("fnd-demo-*"))


def test_a_background_step_outlasts_outages_and_halts_the_server_on_a_fault_of_setup(monkeypatch):
    monkeypatch.setattr(background, "_RETRY_SECONDS", 0)
    faults, halted = (
        iter([UnavailableError("down"), ValueError(), SetupError("no bundle")]),
        threading.Event(),
    )

    def step():
        raise next(faults)

    with (
        pytest.raises(SetupError, match="no bundle"),
        background.Background({"step": step}, halted.set),
    ):
        assert halted.wait(60)
