"""A post's HTML as plain text and links, in linear time."""

import re

from fnd.posts.entities import unescaped

_TAG = re.compile(r"""<(/?)([A-Za-z][A-Za-z0-9]*+)((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)>""")
_ATTRIBUTE = re.compile(r"""([^\s="']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_BREAKS = {"br": "\n", "li": "\n"} | dict.fromkeys(
    ["p", "div", "blockquote", "pre", "ul", "ol", "tr", "h1", "h2", "h3", "h4", "h5", "h6"], "\n\n"
)
_NOT_LINKS = {"mention", "hashtag", "tag"}


def html_text(markup: str) -> str:
    """Tags are dropped before entities are decoded, so that a tag which the author typed stays text."""
    text = _TAG.sub(lambda tag: _BREAKS.get(tag[2].lower(), ""), markup)
    return re.sub(r"\n{3,}", "\n\n", unescaped(text)).strip()


def html_links(markup: str) -> list[str]:
    """Where the anchors lead, less mentions and hashtags."""
    anchors = (_attributes(tag[3]) for tag in _TAG.finditer(markup) if not tag[1] and tag[2].lower() == "a")
    return [
        unescaped(anchor["href"])
        for anchor in anchors
        if anchor.get("href")
        and _NOT_LINKS.isdisjoint(f"{anchor.get('class', '')} {anchor.get('rel', '')}".split())
    ]


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(text)}
