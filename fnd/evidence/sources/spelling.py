"""How a name looks to a hurried reader, and the slips of a hurried typist."""

from unicodedata import combining

from fnd.posts.homoglyphs import as_latin

_SAME_SHAPE = str.maketrans("01i345789q", "olleastbgg", "-_‐‑‒–—−")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, place + row / 2) for row, keys in enumerate(_KEY_ROWS) for place, key in enumerate(keys)}
_ALIKE = ("mn", "aeiouy", "sz", "ck")


def latin(name: str) -> str:
    """Without accents or look-alikes."""
    if name.isascii():
        return name
    return as_latin("".join(letter for letter in name if not combining(letter))).lower()


def shape(name: str) -> str:
    """Equal for names that look alike: `nytimes`, `ny-t1rnes` and `nуtímes`."""
    return latin(name).translate(_SAME_SHAPE).replace("rn", "m").replace("vv", "w")


def is_stutter(written: str, name: str) -> bool:
    """A letter doubled, two letters swapped, or `m` for `n`: the only typos that tell in a short name."""
    for at, letter in enumerate(name):
        before, after = name[:at], name[at + 1 :]
        changed = (letter * 2 + after, after[:1] + letter + after[1:], letter.replace("n", "m") + after)
        if written != name and any(written == before + rest for rest in changed):
            return True
    return False


def is_slip(written: str, name: str) -> bool:
    """A stutter, a letter left out, or one struck beside or in place of a neighbouring or similar one."""
    for at, letter in enumerate(name):
        before, after = name[:at], name[at + 1 :]
        if len(written) >= len(name) - 1 and written.startswith(before) and written.endswith(after):
            typed = written[at : len(written) - len(after)]
            stray = typed.replace(letter, "", 1)
            if not typed or (len(stray) == 1 and _near(stray, letter)):
                return True
    return is_stutter(written, name)


def _near(one: str, other: str) -> bool:
    if one not in _KEYS or other not in _KEYS:
        return False
    beside = all(abs(a - b) <= 1 for a, b in zip(_KEYS[one], _KEYS[other], strict=True))
    return beside or any(one in group and other in group for group in _ALIKE)
