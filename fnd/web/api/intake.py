"""Posts in: assessed now, or put in the inbox."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from msgspec import Meta, Struct

from fnd.errors import InvalidPostError, TooManyError
from fnd.posts.json_texts import items_under
from fnd.posts.parsing import decode_json, parse_post
from fnd.posts.post import Post, Rejected
from fnd.scoring.verdict import Verdict
from fnd.store.intake.accounting import OUTCOMES
from fnd.store.intake.dead_letters import DeadLetter, storable
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.work.inbox import is_over_limit
from fnd.web.access import GuardedRoute, with_token
from fnd.web.contract import answers, reply
from fnd.web.state import TheChecker, TheDatabase, TheSettings, wake

MAX_POSTS = 1000
MAX_REQUEST_BYTES = 64 << 20
_FULL_RETRY_SECONDS = 30

router = APIRouter(route_class=GuardedRoute, tags=["Posts"])


class Posts(Struct):
    """An item that is not a valid post is refused alone."""

    posts: Annotated[list[Post], Meta(max_length=MAX_POSTS)]


class PostToCheck(Post, frozen=True):
    """Without an `id` it gets its place in `posts`, from 1."""

    id: str = ""


class PostsToCheck(Struct):
    """An item that is not a valid post is refused alone."""

    posts: Annotated[list[PostToCheck], Meta(max_length=MAX_POSTS)]


class Refusal(Struct):
    """`index` is the place in `posts`, from 0."""

    index: int
    cause: str


class Checked(Struct):
    """One verdict for each post that was not refused, in order."""

    verdicts: list[Verdict]
    refused: list[Refusal]


class Received(Struct):
    """How many messages had each outcome. Those refused are kept as dead letters."""

    stored: int
    updated: int
    deleted: int
    duplicates: int
    skipped: int
    dead_letters: int
    refused: list[Refusal]


async def _raw(request: Request) -> bytes:
    return await request.body()


Raw = Annotated[bytes, Depends(_raw)]
_checkers = with_token("service", "moderator").with_body_of(MAX_REQUEST_BYTES)
_senders = with_token("service").with_body_of(MAX_REQUEST_BYTES)


@router.post("/check", dependencies=[Depends(_checkers)])
@answers(Checked, body=PostsToCheck)
def check_posts(raw: Raw, checker: TheChecker) -> Response:
    """Assess posts now. Nothing is stored."""
    messages = [_read(text, default_id=position) for position, text in enumerate(_split(raw), 1)]
    verdicts = checker.check([each for each in messages if isinstance(each, Post)])
    return reply(Checked(verdicts, list(_refusals(messages, []))))


@router.post("/posts", dependencies=[Depends(_senders)])
@answers(Received, 202, body=Posts, fails=[429])
def submit_posts(raw: Raw, request: Request, database: TheDatabase, settings: TheSettings) -> Response:
    """Put posts in the inbox. They are stored before the reply, and may safely be sent again."""
    if is_over_limit(database, settings.inbox_limit):
        raise TooManyError("the inbox is full: nothing was stored", _FULL_RETRY_SECONDS)
    messages = [_read(text) for text in _split(raw)]
    letters: list[DeadLetter] = []
    outcomes = receive(database, [Arrival(each) for each in messages], letters.append)
    wake(request)
    counts = {str(name): outcomes[name] for name in OUTCOMES}
    return reply(Received(**counts, refused=list(_refusals(messages, letters))), 202)


def _split(raw: bytes) -> list[bytes]:
    """Each post is decoded apart, so that no fault in one can fail the others."""
    texts = list(islice(items_under(raw.decode("utf-8-sig", "surrogateescape"), "posts"), MAX_POSTS + 1))
    if len(texts) > MAX_POSTS:
        raise HTTPException(413, f"a request may hold at most {MAX_POSTS:,} posts")
    return [text.encode(errors="surrogateescape") for text in texts]


def _read(raw: bytes, default_id: int | None = None) -> Post | Rejected:
    try:
        return parse_post(decode_json(raw), default_id)
    except InvalidPostError as error:
        return Rejected(storable(str(error)), raw)


def _refusals(messages: list[Post | Rejected], letters: list[DeadLetter]) -> Iterator[Refusal]:
    """The store refuses some valid posts too, such as a known version with other content."""
    causes = {letter.raw: letter.cause for letter in letters if letter.post_key is not None}
    for index, each in enumerate(messages):
        if isinstance(each, Rejected):
            yield Refusal(index, each.cause)
        elif causes and (cause := causes.get(msgspec.json.encode(each))):
            yield Refusal(index, cause)
