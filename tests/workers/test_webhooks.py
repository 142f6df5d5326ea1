import base64
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import standardwebhooks

from fnd.errors import SetupError
from fnd.posts.post import Post
from fnd.settings import Settings
from fnd.store import receivers, tables
from fnd.store.outbox import Message
from fnd.store.tables.audit import audit_seals
from tests.store.steps import assess, rows, send
from workers.courier import Courier
from workers.webhooks import configured_webhooks

SECRET, OLD_SECRET = ("whsec_" + base64.b64encode(fill * 32).decode() for fill in (b"n", b"o"))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, body, dict(self.headers)))
        self.send_response(self.server.answer(self.path, json.loads(body)))
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture
def server():
    with Server(("127.0.0.1", 0), Handler) as server:
        server.seen, server.answer, server.retry_after = [], lambda *_: 204, ""
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def setting(secret=SECRET, **urls):
    return json.dumps({name: {"url": url, "secret": secret} for name, url in urls.items()})


def message(key):
    return Message(key, "p", json.dumps({"event_id": f"e{key}", "text": "naïve ✓"}, ensure_ascii=False))


def test_the_reference_library_accepts_each_secret_and_no_other_body(server):
    [webhook] = configured_webhooks(Settings(webhooks=setting([SECRET, OLD_SECRET], a=server.url)))
    assert webhook.send([message(1)]) == []
    [(_, body, headers)] = server.seen
    for secret in (SECRET, OLD_SECRET):
        assert standardwebhooks.Webhook(secret).verify(body, headers)["event_id"] == headers["webhook-id"]
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        standardwebhooks.Webhook(SECRET).verify(body + b" ", headers)


@pytest.mark.parametrize(
    ("statuses", "failed", "rests"),
    [
        ((200, 299), [], False),
        ((500, 200), [0], False),
        ((200, 429), [1], True),
        ((307, 410), [0, 1], True),
    ],
)
def test_only_2xx_delivers_and_a_receiver_in_trouble_gets_a_rest(server, statuses, failed, rests):
    server.answer = lambda _, event: statuses[int(event["event_id"][1:])]
    [webhook] = configured_webhooks(Settings(webhooks=setting(a=server.url)))
    assert (webhook.send([message(0), message(1)]), webhook.needs_rest) == (failed, rests)
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    "value",
    [
        "hunter2",
        '{"a": {"hunter2": 1}}',
        setting(a="hunter2"),
        setting("whsec_hunter2", a="http://127.0.0.1"),
        setting("whsec_hunter2é", a="http://127.0.0.1"),
        setting([], a="http://127.0.0.1"),
        setting(kafka="http://127.0.0.1"),
        setting(**{"hunter2!": "http://127.0.0.1"}),
    ],
)
def test_a_bad_setting_is_refused_unquoted(value):
    with pytest.raises(SetupError, match="FND_WEBHOOKS") as caught:
        configured_webhooks(Settings(webhooks=value))
    assert "hunter2" not in str(caught.value)


def test_dead_and_stalled_receivers_hold_up_no_other_and_lose_nothing(box, server):
    mended = threading.Event()

    def answer(path, _event):
        if path == "/hunter2/stalled":
            mended.wait()
        return 500 if path == "/hunter2/failing" and not mended.is_set() else 200

    def owed():
        return {each["name"]: each["unpublished"] for each in receivers.backlogs(box.database)}

    server.answer = answer
    urls = {name: f"{server.url}/hunter2/{name}" for name in ("well", "stalled", "failing")}
    send(box.database, *(Post(f"p{n}", text="words") for n in range(20)))
    assess(box.database)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        kafka = f"127.0.0.1:{deaf.getsockname()[1]}"
        try:
            relay = box.start("relay", FND_WEBHOOKS=setting(**urls), FND_KAFKA_SERVERS=kafka)
            box.wait_until(lambda: owed() == {"well": 0, "stalled": 20, "failing": 20, "kafka": 20})
            box.wait_until(lambda: "webhook_failed" in relay.log and rows(box.database, audit_seals))
        finally:
            mended.set()
        box.wait_until(lambda: owed() == {"well": 0, "stalled": 0, "failing": 0, "kafka": 20})
    for name in urls:
        assert len({sent["webhook-id"] for path, _, sent in server.seen if path.endswith(name)}) == 20
    assert not [word for word in ("hunter2", SECRET[6:], server.url) if word in relay.log]


def test_a_relay_without_kafka_delivers_and_prunes(box, server):
    receivers.register(box.database, ["a"])
    send(box.database, Post("old", text="words"))
    assess(box.database)
    with box.database.transaction() as connection:
        connection.execute(tables.outbox.delete())
    send(box.database, Post("new", text="words"))
    retention = {"FND_RETENTION_DAYS": "1e-9", "FND_APPEAL_DAYS": "0"}
    relay = box.start("relay", FND_WEBHOOKS=setting(a=server.url), FND_KAFKA_SERVERS="", **retention)
    box.wait_until(lambda: '"spared"' in relay.log)
    assert len(rows(box.database, tables.contents)) == 1
    assess(box.database)
    box.wait_until(lambda: server.seen)
    relay.process.terminate()
    assert relay.process.wait(timeout=60) == 0
    assert [json.loads(body)["id"] for _, body, _ in server.seen] == ["new"]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_webhook_rests_as_long_as_it_asks(database, server):
    receivers.register(database, ["a"])
    [webhook], rests = configured_webhooks(Settings(webhooks=setting(a=server.url))), []
    courier = Courier(Settings(), webhook, True, SimpleNamespace(wait=rests.append))
    send(database, Post("p", text="words"))
    assess(database)
    server.answer, server.retry_after = lambda *_: 429, "120"
    courier._round(database, lambda _: False)
    assert rests == [120]
    for status, asked, seconds in [
        (503, "9" * 400, 900),
        (503, "Fri, 31 Dec 2999 23:59:59 GMT", 900),
        (429, "Fri, 31 Dec 1999 23:59:59 GMT", 0),
        (429, "soon", 0),
        (400, "120", 0),
    ]:
        server.answer, server.retry_after = lambda *_, status=status: status, asked
        assert (webhook.send([message(0)]), webhook.asked_rest) == ([0], seconds)
