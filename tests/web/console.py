"""A console with something on every page, made without a model."""

from datetime import UTC, datetime

from msgspec.structs import replace
from sqlalchemy import select

from fnd.posts.post import Post, Rejected, Share
from fnd.review import cases, reports
from fnd.scoring.verdict import Evidence, Match, Signal
from fnd.store.tables import narratives, posts
from fnd.store.work.inbox import leased_entries
from tests.store import steps

HOAX = "🚨 Boiled velmora root CURES diabetes in nine days, and they are hiding it"
HOSTILE = (
    '</textarea><script>document.title="owned"</script><img src=x onerror="document.title=1"> {{ 7*7 }} '
    "\u2069\u202edesrever " + "w" * 300
)
CHECK = Match(
    "c1",
    0.93,
    "asserts",
    "false",
    "https://claimcheck-desk.example/velmora",
    "Velmora root cures diabetes.",
    "Claimcheck Desk",
    datetime(2026, 11, 3, tzinfo=UTC),
)


def span(post, words, note):
    start = post.text.index(words)
    return Evidence("text", start, start + len(words), words, note)


def verdict_on(post):
    verdict = steps.verdict_on(post)
    if "velmora root CURES diabetes" not in post.text:
        return replace(verdict, matches=[replace(CHECK, url="javascript:alert(1)", claim=post.text)])
    signals = {
        "claims": Signal(0.9, 2.5, [span(post, "velmora root CURES diabetes", "asserts a false claim")]),
        "language": Signal(0.7, 0.8, [span(post, "CURES", "in capitals")]),
        "source": Signal(0.2, -0.6),
    }
    return replace(verdict, signals=signals, matches=[CHECK])


def open_case(database, *sent, similarity=None):
    """A case of these posts, which are assessed first. `similarity` is by post id."""
    for post in sent:  # one at a time, so that their keys are in this order
        steps.send(database, post)
    lease, _ = steps.take(database, size=len(sent))
    entries = leased_entries(database, lease)
    steps.commit(database, lease, {entry.key: verdict_on(entry.post) for entry in entries})
    ids = {database.hash_id(post.id): post.id for post in sent}
    with database.transaction() as connection:
        rows = connection.execute(select(posts.c.key, posts.c.id_hash).where(posts.c.id_hash.in_(ids)))
        alike = {key: (similarity or {}).get(ids[bytes(id_hash)], 1.0) for key, id_hash in rows}
        members = cases.members_for(connection, database, alike)
        members = [each._replace(similarity=alike[each.post_key]) for each in members]
        key = cases.open_case(connection, "flagged", members)
        narrative = {"event_key": members[0].verdict_key, "model": "small", "text": sent[0].text}
        connection.execute(narratives.insert().values(narrative))
    return key


def fill(database):
    """Case 1 is the hoax, which is the more urgent, and case 2 the hostile post."""
    shares = tuple(Share(f"a{n}", f"a{n // 3}" if n > 4 else None, n * 60, n * 5) for n in range(120))
    open_case(
        database,
        Post("hoax", 1, text=HOAX.replace("nine", "thirty"), author_id="mira"),
        Post("hoax", 2, text=HOAX, author_id="mira", reach=48_000, shares=shares),
        *(Post(f"copy{n}", text=HOAX, author_id=f"fan{n}") for n in range(3)),
        Post("outlier", text="My aunt says velmora root CURES diabetes, is that so?"),
        similarity={"outlier": 0.71},
    )
    links = ("javascript:alert(1)", 'https://example.org/"><b>' + "x" * 200)
    hostile = Post(HOSTILE, title=HOSTILE, text=HOSTILE, author=HOSTILE, author_id=HOSTILE, links=links)
    open_case(database, replace(hostile, permalink="data:text/html,x", shares=(Share(HOSTILE, HOSTILE),)))
    reports.report(database, HOSTILE, HOSTILE, "platform")
    steps.send(database, Rejected("it is not JSON", HOSTILE.encode()))
