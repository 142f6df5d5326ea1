"""An address, read as a browser reads it. Nothing here raises or touches the network."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from tldextract import TLDExtract

_LONGEST_HOST = 253
_LONGEST_PATH = 2048
LONGEST_LABEL = 63

# Browsers drop tabs and line breaks anywhere, and take any run of either slash after a web scheme.
_WEB_SCHEME = "".join(rf"{letter}[\t\r\n]*+" for letter in "http") + r"s?[\t\r\n]*+:|ftp:"
_ADDRESS = re.compile(
    rf"[\x00-\x20]*+(?>{_WEB_SCHEME}|(?![a-z]++:))[/\\\t\r\n]*+"
    r"(?:(?P<user>[^/\\?#]*)@)?+(?P<host>\[[^/\\?#\]]*+\]|[^/\\?#:]*+)"
    r"(?::[\d\x00-\x20]*+)?(?=[/\\?#]|\Z)(?P<path>[^?#]*+)(?:\?(?P<query>[^#]*+))?",
    re.IGNORECASE,
)
_DROPPED = re.compile("[\t\r\n\u00ad\u034f\u180b-\u180f\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_HOST = re.compile(r"\[[0-9a-f:.]+\]|[^\x00-\x20#%/:<>?@\[\\\]^|.]+(?:\.[^\x00-\x20#%/:<>?@\[\\\]^|.]+)+")
_VETTED = re.compile(r"gov|edu|mil|int|(?:.+\.)?(?:gov|gob|gouv|govt|go|gc|edu|ac|mil|nhs)\.[a-z]{2}")
_BLANKS = "".join(map(chr, range(0x21)))


class Address(NamedTuple):
    """`host` is in lower case with punycode decoded; `start` and `end` place it in the original string.

    `user` is what stood before an `@`. `path` has its dot segments resolved and no final slash.
    """

    host: str
    path: str
    query: str
    start: int
    end: int
    user: str = ""


class Site(NamedTuple):
    """`news.bbc.co.uk` is `news`, `bbc` and `co.uk`."""

    subdomain: str
    name: str
    suffix: str


def read_address(text: str) -> Address | None:
    """None where a browser would reach no host."""
    found = _ADDRESS.match(text)
    if not found:
        return None
    written = found["host"].rstrip(_BLANKS)
    host = fold_host(written)
    if not _HOST.fullmatch(host):
        return None
    start, path = found.start("host"), _resolve(found["path"][:_LONGEST_PATH])
    user, query = found["user"] or "", (found["query"] or "")[:_LONGEST_PATH]
    return Address(host, path, query, start, start + len(written), user)


def fold_host(written: str) -> str:
    # The owner is named at a host's end, so that is the part to keep of one too long to exist.
    host = _DROPPED.sub("", unquote(written))[-_LONGEST_HOST:]
    if not host.isascii():
        host = unicodedata.normalize("NFKC", host).replace("\u3002", ".")[-_LONGEST_HOST:]
    host = host.lower().strip(".")
    return ".".join(map(_decode_label, host.split("."))) if "xn--" in host else host


def _decode_label(label: str) -> str:
    if not label.startswith("xn--") or len(label) > LONGEST_LABEL:
        return label
    try:
        decoded = label[4:].encode("ascii").decode("punycode")
    except UnicodeError:
        return label
    # `xn--cnn-` decodes to `cnn`, and is another host.
    return label if decoded.isascii() or not decoded.isprintable() else decoded


def _resolve(path: str) -> str:
    segments: list[str] = []
    for segment in _DROPPED.sub("", path).rstrip(_BLANKS).replace("\\", "/").split("/"):
        plain = unquote(segment)
        if plain == "..":
            del segments[-1:]
        elif plain not in ("", "."):
            segments.append(segment)
    return "".join(f"/{segment}" for segment in segments)


def rating_key(address: Address) -> str:
    """What a rating is filed under: `example.com`, or `example.com/section`."""
    bare = address.host.removeprefix("www.")
    return (bare if "." in bare else address.host) + unquote(address.path).lower()


def split_host(host: str) -> Site:
    """An unknown ending counts as a suffix. A bare suffix or an IP address has no name."""
    parts = _extractor().extract_str(host)
    if parts.suffix:
        return Site(parts.subdomain, parts.domain, parts.suffix)
    rest, _, suffix = host.rpartition(".")
    if suffix.isdigit() or host.startswith("["):
        return Site("", "", host)
    subdomain, _, name = rest.rpartition(".")
    return Site(subdomain, name, suffix)


def is_vetted(suffix: str) -> bool:
    """Only public bodies and schools can register under it."""
    return bool(_VETTED.fullmatch(suffix)) and not split_host(suffix).name


@cache
def _extractor() -> TLDExtract:
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
