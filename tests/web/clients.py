"""The application on a database, with a user of each role and ways to call it as them."""

import re
import threading
from contextlib import contextmanager

import uvicorn
from fastapi.testclient import TestClient

from fnd.review.users import accounts
from fnd.settings import Settings
from fnd.web.app import create_app
from fnd.web.listening import address_of, listen


class Site:
    """Users are named for their role. `settings` override the defaults."""

    def __init__(self, database, **settings):
        self.database, self.logins = database, {}
        self.app = create_app(Settings(**settings), database)

    def login(self, name, role=None):
        if name not in self.logins:
            self.logins[name] = accounts.add_user(self.database, name, role or name, "fnd")
        return self.logins[name]

    def bearer(self, name, role=None):
        return {"Authorization": f"Bearer {self.login(name, role)['token']}"}

    def api(self, name, role=None):
        return self.visitor(headers=self.bearer(name, role))

    def visitor(self, **options):
        return TestClient(self.app, follow_redirects=False, **options)

    def browser(self, name, role=None, **options):
        client = self.visitor(**options)
        assert log_in(client, name, self.login(name, role)["password"]).status_code == 303
        return client


def csrf_of(client, page="/login"):
    return re.search(r'name="csrf" value="(\w+)"', client.get(page).text)[1]


def log_in(client, name, password):
    return client.post("/login", data={"name": name, "password": password, "csrf": csrf_of(client)})


@contextmanager
def on_loopback(app):
    """A real server, for what a test client does not pass on as it is."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none"))
    with listen("127.0.0.1", 0, "") as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()
