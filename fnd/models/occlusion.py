"""The words that sway any classifier: those whose removal lowers its log-odds most."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from fnd.features.analysis import MENTION, Analysis
from fnd.features.measure import Passage, Span
from fnd.models.parts import Matrix, Rows

_WORD = re.compile(rf"{MENTION}|([^\W_]{{4,}})")
_MOST_TRIALS = 12
_WORDS_A_TRIAL = 6
_QUOTED = 3
_LEAST_DROP = 0.01


class _Gap(NamedTuple):
    passage: Passage
    start: int
    end: int


def telling_words(
    rows: Rows, places: Sequence[int], drops: Callable[[Rows, list[int]], Matrix]
) -> dict[int, list[Span]]:
    """`drops` takes changed rows with their places in `rows`, and gives how far each one's log-odds fell."""
    trials = [(place, gap) for place in places for gap in _gaps(rows.analyses[place])]
    if not trials:
        return {}
    changed = Rows(
        [rows.posts[place] for place, _ in trials],
        [_without(rows.analyses[place], gap) for place, gap in trials],
    )
    fallen = drops(changed, [place for place, _ in trials]).round(3).tolist()
    words: dict[int, list[Span]] = defaultdict(list)
    for drop, (place, gap) in sorted(zip(fallen, trials, strict=True), key=lambda each: -each[0]):
        if drop >= _LEAST_DROP and len(words[place]) < _QUOTED:
            words[place].append(gap.passage.span(gap.start, gap.end))
    return words


def _gaps(analysis: Analysis) -> list[_Gap]:
    """Each word of a short post. For a longer one, runs of words from its start."""
    found = [[m.span() for m in _WORD.finditer(passage.text) if m[1]] for passage in analysis.passages]
    size = min(_WORDS_A_TRIAL, sum(map(len, found)) // (_MOST_TRIALS + 1) + 1)
    return [
        _Gap(passage, spans[first][0], spans[first : first + size][-1][1])
        for passage, spans in zip(analysis.passages, found, strict=True)
        for first in range(0, len(spans), size)
    ][:_MOST_TRIALS]


def _without(analysis: Analysis, gap: _Gap) -> Analysis:
    text = f"{gap.passage.text[: gap.start].rstrip()} {gap.passage.text[gap.end :].lstrip()}".strip()
    shorter = replace(gap.passage, normalised=replace(gap.passage.normalised, text=text))
    return replace(
        analysis, passages=[shorter if each is gap.passage else each for each in analysis.passages]
    )
