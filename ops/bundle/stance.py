"""Training the reader of what a post says around a claim."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from fnd.encoders.encoder import Embed
from fnd.evidence.matching.frames import Frame, frame_around
from fnd.evidence.matching.framing import BUCKETS, STANCES, WEIGHTS, FrameInputs, Shape
from fnd.posts.normalise import normalise
from fnd.training.train import StanceModel
from ops.bundle.corpus import rows
from ops.bundle.written_sets import FOLDER, frames, written

_MARK = "\ue000"
_TERM_SCALE = 0.2
_EMOJI = "🚨😱🔥👀💯😡🤯‼👇🙏😳📢💥⚠❗🤬😮👉"
_TAGS = [
    "#truth",
    "#news",
    "#viral",
    "#wakeup",
    "#breaking",
    "#share",
    "#health",
    "#USA",
    "#omg",
    "#trending",
]
_PADDED_COPIES = 2500
_LEAD = re.compile(r"([^{]*\w): \{\}\.?")
_REMARK = re.compile(r"\{\}\.? ([A-Z][^{]*[\w.!?])")

# The chances from which an assertion is likely, and sure. They were chosen on wordings that the fit does not
# see, so that under 1% of the short frames that do not assert are taken as sure to.
_THRESHOLDS = {
    Shape.HYPE: (0.3, 0.6),
    Shape.NEARLY_HYPE: (0.6, 0.75),
    Shape.REMARK: (0.65, 0.85),
    Shape.LONG: (0.12, 0.2),
}


def fit_stance(data: Path, embed: Embed) -> StanceModel:
    lists = tomllib.loads((FOLDER / "stance-words.toml").read_text("utf-8"))
    words = {name: text.split() for name, text in lists.items()}
    found, stances = zip(*_labelled_frames(data), strict=True)
    buckets, vectors, _ = FrameInputs(words)(found, embed)
    columns, starts = np.concatenate(buckets), np.cumsum([0, *map(len, buckets)])
    terms = sparse.csr_matrix((np.full(len(columns), _TERM_SCALE), columns, starts), (len(buckets), BUCKETS))
    inputs = sparse.hstack([terms, vectors], dtype=np.float32).tocsr()
    model = LogisticRegression(alpha=0.5, max_iter=500, tol=3e-4)
    thresholds = np.array([_THRESHOLDS[shape] for shape in Shape])
    lexical, dense = np.split(model.fit(inputs, stances).coef_.T, [BUCKETS])
    parts = [
        (lexical * _TERM_SCALE).astype(np.float16),
        dense.astype(np.float16),
        model.intercept_,
        thresholds,
    ]
    return StanceModel(dict(zip(WEIGHTS, map(np.ascontiguousarray, parts), strict=True)), words)


def _labelled_frames(data: Path) -> Iterator[tuple[Frame, int]]:
    chance = random.Random(0)
    everyday = written("filler.txt")
    fillers = [
        everyday,
        everyday,
        written("ordinary-news.txt"),
        [r["text"] for r in rows(data, "chatter", "train")],
    ]

    def padded(wording: str) -> Frame:
        pool = chance.choice(fillers)
        before, after = (" ".join(chance.sample(pool, chance.randint(0, 5))) for _ in range(2))
        frame = _frame(f"{before} {wording} {after}")
        return frame if frame.words >= 20 else padded(wording)

    def decorated(wording: str) -> Frame:
        emoji = "".join(chance.choices(_EMOJI, k=chance.randint(1, 3)))
        tags = " ".join(chance.sample(_TAGS, chance.randint(0, 3)))
        return _frame(chance.choice([f"{emoji} {wording} {tags}", f"{wording} {emoji} {tags}"]))

    listed = [
        (STANCES.index(stance), each)
        for stance, wordings in frames(files="*.tsv").items()
        for each in wordings
    ]
    for stance, wording in listed:
        variety = chance.choice([decorated, padded, lambda each: _frame(each.replace('"', ""))])
        yield _frame(wording), stance
        yield variety(wording), stance
        if opening := _as_opening_sentence(wording):
            yield _frame(opening), stance
    for number in range(_PADDED_COPIES):
        yield padded("{}.") if number % 20 else decorated("{}"), 0


def _as_opening_sentence(wording: str) -> str | None:
    """Few written wordings end a sentence just before the claim, so that alone would read as asserting it."""
    if not (found := _LEAD.fullmatch(wording) or _REMARK.fullmatch(wording)):
        return None
    return f"{found[1]}{'' if found[1][-1] in '.!?' else '.'} {{}}."


def _frame(wording: str) -> Frame:
    passage = normalise(wording.replace("{}", _MARK, 1))
    return frame_around(passage, passage.text.index(_MARK), passage.text.index(_MARK) + 1, "")
