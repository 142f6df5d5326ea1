"""Features proposed by an LLM from misjudged posts, each measured for a person to accept."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, zip_longest
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fnd.errors import InputError, UnavailableError
from fnd.explain.chat import Chat, UnusableReplyError
from fnd.features.extractor import Extractor
from fnd.features.parser import BLANK
from fnd.pipeline.detector import Detector
from fnd.training import metrics
from fnd.training.examples import Example
from fnd.training.suggest.gain import Column, Gain, measure_gain
from fnd.training.suggest.proposals import Proposal, ask_for_features, to_proposal, to_toml

POSTS_A_ROUND = 12
_BATCH = 512
_LANGUAGE_SAMPLE = 200

Report = Callable[[str], None]


class Suggestion(Struct, frozen=True):
    name: str
    gain: Gain
    toml: str


class _Assessed(NamedTuple):
    examples: list[Example]
    scored: metrics.Assessed


def suggest(
    chat: Chat,
    detector: Detector,
    examples: Sequence[Example],
    validation: Sequence[Example],
    rounds: int,
    report: Report,
) -> list[Suggestion]:
    """Best first. `report` is told of each reply or proposal that cannot be used."""
    manifest = detector.bundle.manifest
    train = _assess(detector, examples, "FILE")
    valid = _assess(detector, _unseen(validation, examples), "--valid, apart from the posts in FILE,")
    misjudged = _misjudged(train)[: rounds * POSTS_A_ROUND]
    if not misjudged:
        raise InputError("the bundle misjudges no post in FILE, so there is nothing to learn from")
    language = _commonest_language(misjudged, manifest.languages)
    proposals = _distinct(_proposals(chat, misjudged, language, report), set(manifest.features))
    if not proposals:
        return []
    extractor = Extractor(dict(proposals), manifest.languages, BLANK)
    on_train, on_valid = (_values(extractor, proposals, each.examples) for each in (train, valid))
    suggestions = [
        Suggestion(each.name, measure_gain(train.scored, valid.scored, fitted, held_out), to_toml(each))
        for each, fitted, held_out in zip(proposals, on_train.T, on_valid.T, strict=True)
    ]
    return sorted(suggestions, key=lambda each: -each.gain.log_loss_gain)


def _unseen(validation: Sequence[Example], examples: Sequence[Example]) -> list[Example]:
    seen = {(each.post.title, each.post.text) for each in examples}
    return [each for each in validation if (each.post.title, each.post.text) not in seen]


def _assess(detector: Detector, examples: Sequence[Example], source: str) -> _Assessed:
    found = metrics.assess(detector, examples) if examples else None
    if not found or len(set(found.fake)) < 2:
        raise InputError(f"{source} needs both fake and real posts that the bundle can assess")
    return _Assessed([examples[place] for place in found.places], found)


def _misjudged(assessed: _Assessed) -> list[Example]:
    """Missed fakes and wrong flags by turns, the worst first."""
    by_risk = np.argsort(assessed.scored.risks, kind="stable")
    wrong = [assessed.examples[i] for i in by_risk if assessed.examples[i].fake != assessed.scored.flagged[i]]
    pairs = zip_longest(
        (each for each in wrong if each.fake), (each for each in wrong[::-1] if not each.fake)
    )
    return [each for pair in pairs for each in pair if each]


def _commonest_language(examples: Sequence[Example], languages: Sequence[str]) -> str:
    analyses = Extractor({}, languages, BLANK).analyse([each.post for each in examples[:_LANGUAGE_SAMPLE]])
    found = Counter(each.language for each in analyses)
    return max(languages, key=lambda language: found[language])


def _proposals(chat: Chat, misjudged: Sequence[Example], language: str, report: Report) -> Iterator[Proposal]:
    for start in range(0, len(misjudged), POSTS_A_ROUND):
        try:
            features = ask_for_features(chat, misjudged[start : start + POSTS_A_ROUND])
        except UnusableReplyError as error:
            report(f"dropped a reply: {error}")
            continue
        except UnavailableError as error:
            if not start:
                raise
            report(f"stopped early: {error}")
            return
        for feature in features:
            try:
                yield to_proposal(feature, language)
            except ValueError as error:
                report(f"refused a proposal: {error}")


def _distinct(proposals: Iterator[Proposal], taken: set[str]) -> list[Proposal]:
    """Without repeats, and under names that can stand beside the bundle's own."""
    kept: list[Proposal] = []
    for name, definition in proposals:
        if all(definition != each.definition for each in kept):
            names = (name if number == 1 else f"{name}_{number}" for number in count(1))
            kept.append(Proposal(next(each for each in names if each not in taken), definition))
            taken.add(kept[-1].name)
    return kept


def _values(extractor: Extractor, proposals: Sequence[Proposal], examples: Sequence[Example]) -> Column:
    """A row a post, a column a proposal."""
    rows = [
        [analysis.features[name].value if name in analysis.features else 0.0 for name, _ in proposals]
        for start in range(0, len(examples), _BATCH)
        for analysis in extractor.analyse([each.post for each in examples[start : start + _BATCH]])
    ]
    return np.array(rows)
