"""Telling exact copies."""

import re
from collections.abc import Mapping

from fnd.evidence.sources.address import read_address
from fnd.posts.normalise import LINK, normalise
from fnd.posts.post import Post
from fnd.store.database import Database

_LINK = re.compile(LINK)
# How stored digests spell a site: as written, with any user and port.
_SPELLING = re.compile(r"(?:[a-z]+://)?(?:www\.)?([^/?#]*)")
# With fewer words than this a post says little but "see this link".
_WORDS_TO_STAND_ALONE = 8


def copy_digest(database: Database, post: Post) -> bytes:
    """A keyed hash that posts share if they differ only in case, spacing, styled letters or links' paths.

    The sites linked to count, since a link may be all that is wrong with a post. Punctuation counts, since
    a question mark changes what is said.
    """
    return _digest(database, post, _parts(post))


class Digests:
    """The digests of a batch's posts, by inbox key. Each is worked out when first wanted, once for copies."""

    def __init__(self, database: Database, posts: Mapping[int, Post]) -> None:
        self._database, self._posts = database, posts
        self._known: dict[object, bytes] = {}
        database.read_hash_key()

    def __getitem__(self, inbox_key: int) -> bytes:
        post = self._posts[inbox_key]
        if (content := (post.title, post.text, post.links, post.url)) in self._known:
            return self._known[content]
        parts = _parts(post)
        digest = _digest(self._database, post, parts)
        if parts:
            self._known[content] = digest
        return digest


def _parts(post: Post) -> list[str]:
    written = f"{post.title}\n{post.text}"
    words = normalise(written).text.casefold().split()
    links = {*_LINK.findall(written), *post.links, *([post.url] if post.url else [])}
    if len(words) >= _WORDS_TO_STAND_ALONE:
        links = {_site(link.lower()) for link in links}
    return [" ".join(words), *sorted(links)] if words or links else []


def _digest(database: Database, post: Post, parts: list[str]) -> bytes:
    # Posts with neither words nor links, such as photos, are not known to be alike.
    return database.hash_id("\0".join(["copy", *(parts or ["", "", post.id])]))


def _site(link: str) -> str:
    """A browser also finds the host of `https:///example.com`, where the spelling has none."""
    spelt, address = _SPELLING.match(link), read_address(link)
    assert spelt
    return address.host.removeprefix("www.") if address and address.start >= spelt.end() else spelt[1]
