"""Telling exact copies."""

import re

from fnd.posts.normalise import LINK, normalise
from fnd.posts.post import Post
from fnd.store.database import Database

_LINK = re.compile(LINK)
_HOST = re.compile(r"(?:[a-z]+://)?(?:www\.)?([^/?#]*)")
# With fewer words than this a post says little but "see this link".
_WORDS_TO_STAND_ALONE = 8


def copy_digest(database: Database, post: Post) -> bytes:
    """A keyed hash that posts share if they differ only in case, spacing, styled letters or links' paths.

    The sites linked to count, since a link may be all that is wrong with a post. Punctuation counts, since
    a question mark changes what is said.
    """
    written = f"{post.title}\n{post.text}"
    words = normalise(written).text.casefold().split()
    links = {*_LINK.findall(written), *post.links, *([post.url] if post.url else [])}
    if len(words) >= _WORDS_TO_STAND_ALONE:
        links = {found[1] for link in links if (found := _HOST.match(link.lower()))}
    # Posts with neither words nor links, such as photos, are not known to be alike.
    parts = [" ".join(words), *sorted(links)] if words or links else ["", "", post.id]
    return database.hash_id("\0".join(["copy", *parts]))
