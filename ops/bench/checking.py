"""Timing the `fnd` command."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from ops.bench.inputs import Posts, save

FND = Path(sys.executable).with_name("fnd")

_START_UP_POSTS = 20


def embedded(home: Path) -> dict[str, str]:
    """The environment of a process that keeps its state in `home`."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("FND_")}
    return others | {"FND_HOME": str(home), "FND_DEVICE": "cpu"}


def seconds_of(environment: Mapping[str, str], *arguments: str | Path) -> float:
    start = time.perf_counter()
    result = subprocess.run([FND, *arguments], env=environment, capture_output=True)
    if result.returncode:
        sys.exit(f"fnd {arguments[0]} failed: {result.stderr.decode()}")
    return time.perf_counter() - start


def peak_memory(pid: int) -> int:
    """The sum of this process's peak and its children's."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        others = sum(map(peak_memory, children_of(pid)))
    except OSError:  # it has just ended
        return 0
    return others + next((int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM")), 0)


def children_of(pid: int) -> list[int]:
    return [
        int(each)
        for file in Path(f"/proc/{pid}/task").glob("*/children")
        for each in file.read_text().split()
    ]


def run_check(posts: Posts, home: Path) -> tuple[float, int]:
    """Seconds and peak bytes of one `fnd check` process."""
    source, result = save(posts, home / "posts.jsonl"), home / "verdicts.jsonl"
    start, peak = time.perf_counter(), 0
    with result.open("wb") as output:
        process = subprocess.Popen([FND, "check", source], stdout=output, env=embedded(home))
        while process.poll() is None:
            peak = max(peak, peak_memory(process.pid))
            time.sleep(0.05)
    seconds = time.perf_counter() - start
    if process.returncode or len(result.read_bytes().splitlines()) != len(posts):
        sys.exit("fnd check did not give one verdict a post")
    return seconds, peak


def check_rate(posts: Posts, home: Path) -> tuple[float, int]:
    """Posts a second and peak bytes, less a run that only starts up."""
    start_up, _ = run_check(posts[:_START_UP_POSTS], home)
    seconds, peak = run_check(posts, home)
    return (len(posts) - _START_UP_POSTS) / (seconds - start_up), peak
