"""A real `fnd serve`, and a client of it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from fnd.review.users.accounts import add_user
from ops.bench.sandbox import Sandbox

_ADDRESS = re.compile(r'"address": ?"(http[^"]+)"')


@contextmanager
def serving(box: Sandbox) -> Iterator[httpx.Client]:
    """The client is logged in to the pages as an admin, and calls the API as a service."""
    server = box.start("serve", "--port", "0", module="fnd.cli.main")
    box.wait_until(lambda: _ADDRESS.search(server.log))
    address = _ADDRESS.findall(server.log)[0]
    name = f"bench-{server.process.pid}"
    token = add_user(box.database, f"{name}-platform", "service", "bench")["token"]
    password = add_user(box.database, name, "admin", "bench")["password"]
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=address, headers=headers, timeout=300, trust_env=False) as client:
        client.post("/login", data={"name": name, "password": password, "csrf": csrf_of(client, "/login")})
        yield client
    server.stop()


def csrf_of(client: httpx.Client, page: str) -> str:
    return re.findall(r'name="csrf" value="(\w+)"', client.get(page).text)[0]
