"""What every request shares, as annotations for a route's parameters."""

from typing import Annotated

from fastapi import Depends, Request

from fnd.settings import Settings
from fnd.store.database import Database
from fnd.web.checker import Checker


def database_of(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


def settings_of(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


def wake(request: Request) -> None:
    """Tells the server's threads that there is work."""
    request.app.state.wake()


# These are coroutines because FastAPI would hand a plain function to a thread.
async def _database(request: Request) -> Database:
    return database_of(request)


async def _settings(request: Request) -> Settings:
    return settings_of(request)


async def _checker(request: Request) -> Checker:
    checker: Checker = request.app.state.checker
    return checker


TheDatabase = Annotated[Database, Depends(_database)]
TheSettings = Annotated[Settings, Depends(_settings)]
TheChecker = Annotated[Checker, Depends(_checker)]
