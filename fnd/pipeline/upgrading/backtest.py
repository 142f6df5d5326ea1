"""What would change if a candidate bundle took the present one's place."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import batched, islice
from typing import NamedTuple

from fnd.errors import InputError
from fnd.models.bundle import Bundle
from fnd.pipeline.batch import Batch
from fnd.pipeline.choosing import choose_bundle
from fnd.pipeline.stages import Stages
from fnd.pipeline.upgrading.backtest_sample import Drawn, Sample, draw_sample
from fnd.review.audit.labels import labelled_posts
from fnd.review.audit.period import Period
from fnd.scoring.verdict import FLAGGED, Verdict
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.evidence import ReadOnlyEvidence
from fnd.store.statements import Values

_SIDES = ("current", "candidate")
_BATCH_POSTS = 64
_EXAMPLES = 10
_EXAMPLE_CHARACTERS = 200
_ESTIMATE = (
    "wordings sent to review, scaled from the sample to all wordings, over the days that had posts; exact "
    "copies count once, and rewordings that would share a case count apart"
)


class _Outcome(NamedTuple):
    verdict: str
    risk: float | None
    action: str


class _Pair(NamedTuple):
    id: str
    text: str
    copies: int
    current: _Outcome
    candidate: _Outcome


def backtest(
    database: Database,
    settings: Settings,
    candidate: Bundle,
    period: Period,
    size: int,
    report: Callable[[str], None],
) -> Values:
    """Both bundles assess the posts afresh, as of their receipt and with today's evidence and policy."""
    sample = draw_sample(database, period, size)
    ruled = list(islice(labelled_posts(database, period), size))
    if not sample.chosen:
        raise InputError(f"no stored post was received from {period.first} to {period.last}")
    bundles = choose_bundle(settings, database), candidate.with_features(settings.features)
    evidence = ReadOnlyEvidence(database)
    sides, revision = [Stages(settings, evidence, each) for each in bundles], evidence.revision()
    for stages in sides:
        stages.with_words = False
    pairs = list(_assess(sides, revision, sample.read(database), report))
    judged = list(_assess(sides, revision, (Drawn(each.post, each.received_at, 1) for each in ruled), report))
    return {
        **{side: bundle.id for side, bundle in zip(_SIDES, bundles, strict=True)},
        "from": period.first,
        "to": period.last,
        "posts": sample.posts,
        "wordings": sample.wordings,
        "sampled": len(pairs),
        "flipped": _flips(pairs),
        "agreement": _agreement(judged, [each.fake for each in ruled]),
        "cases_a_day": _cases_a_day(pairs, sample),
    }


def _assess(
    sides: list[Stages], revision: int, drawn: Iterable[Drawn], report: Callable[[str], None]
) -> Iterator[_Pair]:
    done = 0
    for some in batched(drawn, _BATCH_POSTS):
        batch = Batch([each.post for each in some], [each.received_at for each in some])
        verdicts = [stages.classify(stages.embed(stages.features(batch, revision))) for stages in sides]
        for (post, _, copies), old, new in zip(some, *verdicts, strict=True):
            text = f"{post.title} {post.text}".strip()[:_EXAMPLE_CHARACTERS]
            yield _Pair(post.id, text, copies, _outcome(old), _outcome(new))
        done += len(some)
        report(f"assessed {done:,} posts with both bundles")


def _outcome(verdict: Verdict) -> _Outcome:
    return _Outcome(verdict.verdict, verdict.risk, verdict.action)


def _flips(pairs: list[_Pair]) -> Values:
    flipped = [each for each in pairs if each.current.verdict != each.candidate.verdict]
    flipped.sort(key=lambda each: (-each.copies, -abs((each.current.risk or 0) - (each.candidate.risk or 0))))
    return {
        "wordings": len(flipped),
        "posts": sum(each.copies for each in flipped),
        "changes": Counter(f"{each.current.verdict} to {each.candidate.verdict}" for each in flipped),
        "examples": [
            each._asdict() | {side: getattr(each, side)._asdict() for side in _SIDES}
            for each in flipped[:_EXAMPLES]
        ],
    }


def _agreement(judged: list[_Pair], fake: list[bool]) -> Values:
    def of(side: str) -> Values:
        flags = (getattr(each, side).verdict in FLAGGED for each in judged)
        counts = Counter(zip(flags, fake, strict=True))
        agreed = counts[True, True] + counts[False, False]
        return {
            "share": round(agreed / len(fake), 4) if fake else None,
            "flagged_but_allowed": counts[True, False],
            "missed": counts[False, True],
        }

    return {"rulings": len(fake), "restricted": sum(fake), **{side: of(side) for side in _SIDES}}


def _cases_a_day(pairs: list[_Pair], sample: Sample) -> Values:
    scale = sample.wordings / max(1, len(pairs)) / sample.days
    old, new = (scale * sum(getattr(each, side).action == "review" for each in pairs) for side in _SIDES)
    figures = {"current": old, "candidate": new, "extra": new - old}
    return {name: round(value, 2) for name, value in figures.items()} | {
        "days": sample.days,
        "estimated_from": _ESTIMATE,
    }
