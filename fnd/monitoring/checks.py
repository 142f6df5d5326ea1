"""Running checks side by side under a time limit, for `fnd doctor` and for readiness."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from fnd.errors import FndError, UnavailableError
from fnd.logs import hide_passwords


class Check(NamedTuple):
    """`run` says what it found, or raises. `mend` is the advice when something does not answer."""

    run: Callable[[], str]
    mend: str


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str


class Round:
    """One run of each check. A check that hangs is left behind on its thread."""

    def __init__(self, checks: Mapping[str, Check]) -> None:
        self.started = time.monotonic()
        self._checks = checks
        self._found: dict[str, Finding] = {}
        self._threads = [threading.Thread(target=self._run, args=(name,), daemon=True) for name in checks]
        for thread in self._threads:
            thread.start()

    @property
    def finished(self) -> bool:
        return len(self._found) == len(self._checks)

    def findings(self, seconds: float) -> list[Finding]:
        """Waits until so many seconds after the round began, at most."""
        for thread in self._threads:
            thread.join(max(0.0, self.started + seconds - time.monotonic()))
        return [
            self._found.get(name) or Finding(name, False, f"no answer in {seconds:g} s. {check.mend}")
            for name, check in self._checks.items()
        ]

    def _run(self, name: str) -> None:
        check, ok = self._checks[name], False
        try:
            detail, ok = check.run(), True
        except UnavailableError as error:
            detail = f"{str(error).rstrip('.')}. {check.mend}"
        except FndError as error:
            detail = str(error)
        except Exception as error:  # one broken check must not hide the others' findings
            detail = f"unexpected {type(error).__name__}: {error}. {check.mend}"
        self._found[name] = Finding(name, ok, hide_passwords(detail))
