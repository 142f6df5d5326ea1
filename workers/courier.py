"""Taking the outbox's events to one receiver. Each has a thread and connections of its own."""

import random
from collections.abc import Callable
from contextlib import closing
from threading import Event
from typing import Protocol

import structlog

from fnd.errors import SetupError, UnavailableError
from fnd.monitoring.measuring import count
from fnd.monitoring.metrics import OUTAGES
from fnd.settings import Settings
from fnd.store import outbox
from fnd.store.database import Database
from fnd.store.work.wakeups import listening

_FIRST_PAUSE_SECONDS = 0.25
_MAX_PAUSE_SECONDS = 10.0

log = structlog.get_logger(__name__)


class Receiver(Protocol):
    """`needs_rest` says that the last round points to trouble with the receiver, not with its events.

    `asked_rest` is how many seconds the receiver asked to be left alone for.
    """

    name: str
    round_size: int
    needs_rest: bool
    asked_rest: float

    def send(self, messages: list[outbox.Message]) -> list[int]: ...

    def close(self) -> None: ...


class Courier:
    """A setting at fault ends the relay only if this receiver is `alone`: others must not pay for it."""

    def __init__(self, settings: Settings, receiver: Receiver, alone: bool, stop: Event) -> None:
        self._settings, self._receiver, self._stop = settings, receiver, stop
        self._outlasted = UnavailableError if alone else (UnavailableError, SetupError)
        self._pause = _FIRST_PAUSE_SECONDS

    def run(self) -> None:
        with Database(self._settings) as database, closing(self._receiver):
            while not self._stop.is_set():
                try:
                    with listening(database, "fnd_outbox") as sleep:
                        while not self._stop.is_set():
                            self._round(database, sleep)
                except self._outlasted as error:
                    count(OUTAGES)
                    log.warning("outage", receiver=self._receiver.name, reason=str(error))
                    self._rest()

    def _round(self, database: Database, sleep: Callable[[float], bool]) -> None:
        receiver = self._receiver
        tried = outbox.deliver(database, receiver.name, receiver.send, receiver.round_size)
        if tried and receiver.needs_rest:
            self._rest(receiver.asked_rest)
        elif tried:
            self._pause = _FIRST_PAUSE_SECONDS
        sleep(0.0 if tried == receiver.round_size else 1.0)  # unread notifications would pile up in Postgres

    def _rest(self, at_least: float = 0.0) -> None:
        self._stop.wait(max(at_least, self._pause * random.uniform(0.5, 1.0)))
        self._pause = min(self._pause * 2, _MAX_PAUSE_SECONDS)
