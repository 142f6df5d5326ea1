"""`python -m ops.bench.hostile [patterns|posts]`: whether time grows in step with hostile text."""

import ast
import pkgutil
import random
import re
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from fnd.evidence.claim import Claim
from fnd.evidence.knowledge import FixedEvidence
from fnd.features.definitions import BUILT_IN, Pattern, load_definitions
from fnd.pipeline.detector import Detector
from fnd.posts.post import MAX_POST_BYTES

_SMALL, _LARGE = 64 << 10, MAX_POST_BYTES - 256
_MOST_GROWTH = 3 * _LARGE / _SMALL
_NOISE_SECONDS = 0.25
_PATTERN_SECONDS, _POST_SECONDS = 2, 60
_GIVEN_SHORT_TEXT = ("json_texts._STRINGS",)  # 512 characters at a time

_chance = random.Random(0)
_WORDS = ["".join(_chance.choices("bdgklmnprstv", k=3)) + _chance.choice(["ora", "ium"]) for _ in range(3000)]
_CLAIMS = [
    "Mayor {} sold {} ballots to the {} casino.".format(*_chance.sample(_WORDS, 3)) for _ in range(2000)
]
_UNITS = {
    "one word": "a",
    "capitals": "A",
    "names": "Aa ",
    "spaces": " ",
    "line breaks": "a\n",
    "dots": ".",
    "dotted words": "a.",
    "hyphens": "a-",
    "digits": "1",
    "numbers": "1,000 of 9% ",
    "quotes": "\"a 'b ",
    "brackets": "([<{",
    "backslashes": '\\"',
    "at signs": "@a",
    "entities": "&amp;",
    "bare entities": "&#97",
    "combining marks": "\u0316\u0301",
    "zero-width": "a\u200b",
    "look-alikes": "bаd а ",
    "one link": "http://a.b/",
    "links": "".join(f"http://{word}-news.com/a " for word in _WORDS),
    "speech": 'Dr Lee said "it is not true at all", ',
    "one claim": f"{_CLAIMS[0]} ",
    "many claims": " ".join(_CLAIMS) + " ",
}


def _text(unit: str, size: int) -> str:
    """It ends in a character that makes a pattern give up what it has matched."""
    encoded = unit.encode()
    return (encoded * (size // len(encoded) + 1))[:size].decode(errors="ignore") + "§"


def _seconds(run: Callable[[str], object], text: str, limit: float) -> float:
    """Of CPU; infinite past the limit."""
    start = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_PROF, limit)
        run(text)
        signal.setitimer(signal.ITIMER_PROF, 0)
    except TimeoutError:
        return float("inf")
    return time.process_time() - start


def _time_out(*_: object) -> None:
    raise TimeoutError


def _is_linear(small: float, large: float) -> bool:
    return large < _NOISE_SECONDS or large / max(small, 1e-6) < _MOST_GROWTH


def _scans() -> Iterator[tuple[str, Callable[[str], object]]]:
    """Every pattern, named or written in place. One that its module only anchors is tried anchored."""
    for path in (path for package in ("fnd", "workers") for path in import_module(package).__path__):
        for found in pkgutil.walk_packages([path], f"{Path(path).name}."):
            source = Path(path).parent.joinpath(*found.name.split(".")).with_suffix(".py")
            if source.exists() and re.search(r"(?m)^import re$", code := source.read_text("utf-8")):
                yield from _scans_in(found.name, code)
    for name, each in load_definitions(BUILT_IN).items():
        if isinstance(each, Pattern):
            yield f"feature {name}", re.compile(each.pattern).findall


def _scans_in(module: str, code: str) -> Iterator[tuple[str, Callable[[str], object]]]:
    for name, value in vars(import_module(module)).items():
        if isinstance(value, re.Pattern) and f"\n{name} = " in code:
            uses = set(re.findall(rf"\b{name}\.(\w+)", code))
            handed_on = {"match"} if name.startswith("_") else set()  # to a helper, with a place to start
            yield f"{module}.{name}", _scan(value, uses or handed_on)
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(ast.Attribute(ast.Name("re"), use), [ast.Constant(str(written)), _, *_]):
                if use != "compile":
                    yield f"{module}:{node.lineno}", _scan(re.compile(written), {use})


def _scan(pattern: re.Pattern[str], uses: set[str]) -> Callable[[str], object]:
    anchored = uses and uses <= {"match", "fullmatch"}
    scan: Callable[[object], object] = getattr(pattern, min(uses) if anchored else "findall")
    return scan if isinstance(pattern.pattern, str) else lambda text: scan(text.encode())


def patterns() -> bool:
    texts = {kind: (_text(unit, _SMALL), _text(unit, _LARGE)) for kind, unit in _UNITS.items()}
    scans = {name: scan for name, scan in _scans() if not name.endswith(_GIVEN_SHORT_TEXT)}
    slowest, faults = 0.0, 0
    for name, scan in scans.items():
        timed = partial(_seconds, scan, limit=_PATTERN_SECONDS)
        for kind, (small, large) in texts.items():
            if not _is_linear(timed(small), seconds := timed(large)):
                print(f"{name} is not linear on {kind}", flush=True)
                faults += 1
                break
            slowest = max(slowest, seconds)
    print(f"{len(scans) - faults} of {len(scans)} patterns are linear; 1 MiB takes at most {slowest:.2f} s")
    return not faults


def posts() -> bool:
    claims = [Claim(str(number), text, rating="false") for number, text in enumerate(_CLAIMS)]
    detector = Detector(evidence=FixedEvidence(claims))
    detector.check([_CLAIMS[0], "Guten Morgen, wie geht es dir", "See http://example.com"])
    timed = partial(_seconds, detector.check, limit=_POST_SECONDS)
    print(f"{'seconds of CPU for a post of':<30}{'64 KiB':>8}{'1 MiB':>8}")
    linear = True
    for kind, unit in _UNITS.items():
        small, large = (timed(f"Read this now {_text(unit, size)}") for size in (_SMALL, _LARGE))
        print(f"{kind:<30}{small:>8.2f}{large:>8.2f}", flush=True)
        linear &= _is_linear(small, large)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:,.0f} MB")
    return linear


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, _time_out)
    chosen = [part for part in (patterns, posts) if part.__name__ in sys.argv or len(sys.argv) == 1]
    sys.exit(sum(not part() for part in chosen))
