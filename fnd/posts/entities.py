"""HTML's character references."""

import html
import re

_NUMBER = re.compile(r"&#(?:(?=\d)0*+(\d{0,8})\d*+|([xX])(?=[0-9a-fA-F])0*+([0-9a-fA-F]{0,8})[0-9a-fA-F]*+)")


def unescaped(text: str) -> str:
    """A reference's number may have any count of digits, and Python's `int` may not."""
    return html.unescape(_NUMBER.sub(r"&#\g<2>0\1\3", text))
