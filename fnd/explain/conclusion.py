"""The conclusion: a verdict's evidence in plain sentences."""

from collections.abc import Iterable, Iterator, Sequence

from fnd.evidence.claim import Claim
from fnd.scoring.fact_checks import FactChecks
from fnd.scoring.verdict import Evidence, Signal, Verdict

_LONGEST_QUOTE = 80
_LONGEST_CLAIM = 240
_QUOTES_A_POINT = 3
_UNDECIDED = 0.1
_STALE = 0.6
_WEIGHTY = 0.5

_OPENINGS = {
    "FALSE": "False.",
    "LIKELY_FALSE": "Likely false.",
    "TRUE": "Rated true on evidence beyond its wording.",
    "UNCERTAIN": "Not flagged: nothing here settles whether it is true or false.",
}
_FLAGS = {
    "triple_anonymity": "The article has no byline, names no source, and is on a site with no rating.",
    "unsourced_statistics": "It joins statistics from no one with sensational wording.",
    "satire": "Satire is not acted on.",
}
_SOURCING = ("a statistic without a source", "a quote from no one", "a named source")


def not_assessed(language: str | None, covered: Sequence[str]) -> str:
    """Why a post's wording could not be read."""
    if language is None:
        return "the post has no text to read."
    codes = _listed([f"'{code}'" for code in covered])
    return f"the text's language appears to be '{language}', and this model covers only {codes}."


def conclude(verdict: Verdict, checks: FactChecks, share_read: float, unread: str | None) -> str:
    """`unread` says why the wording was not read, if it was not."""
    sentences = [_opening(verdict, unread), *_fact_checks(checks), *_sources(verdict)]
    sentences += [_FLAGS[flag] for flag in verdict.flags if flag in _FLAGS]
    if unread is None:
        sentences += [*_wording(verdict, checks), *_spread(verdict)]
    elif verdict.flagged:
        sentences.append(f"Its wording was not assessed: {unread}")
    if share_read < 1:
        share = min(99, max(1, round(100 * share_read)))
        sentences.append(
            f"The text is long: about {share}% of it was read in full, and the rest was not, "
            "beyond a search for fact-checked claims."
        )
    return " ".join(sentences)


def _opening(verdict: Verdict, unread: str | None) -> str:
    if verdict.verdict == "NOT_ASSESSED":
        return f"Not assessed: {unread}"
    evidence = (
        verdict.signals[name].contribution for name in ("source", "claims") if name in verdict.signals
    )
    if verdict.verdict == "LIKELY_FALSE" and max(evidence, default=0) < _WEIGHTY:
        grounds = "its wording and how it spread" if "propagation" in verdict.signals else "its wording alone"
        basis = "" if "triple_anonymity" in verdict.flags else f", judged on {grounds}"
        return f"Likely false{basis}: the claim itself has not been checked."
    return _OPENINGS[verdict.verdict]


def _fact_checks(checks: FactChecks) -> Iterator[str]:
    if against := checks.against:
        yield f"It {'repeats' if against.relation == 'copy' else 'comes close to'} {_claim(against.claim)}."
        if checks.caveat:
            yield f"That check does not settle the matter, since {checks.caveat}."
    if discussed := checks.discussed:
        yield f"It {discussed.stance}, and does not assert, {_claim(discussed.claim)}."
    if checks.confirmed:
        yield f"It repeats {_claim(checks.confirmed.claim)}."


def _claim(claim: Claim) -> str:
    rating = "left unsettled" if claim.rating == "unknown" else f"rated {claim.rating}"
    date = f" on {claim.reviewed_at:%Y-%m-%d}" if claim.reviewed_at else ""
    link = f" ({claim.url})" if claim.url else ""
    quote = _quote(claim.text.rstrip(". "), _LONGEST_CLAIM)
    return f"the claim {quote}, which {claim.publisher or 'a fact-check'} {rating}{date}{link}"


def _sources(verdict: Verdict) -> Iterator[str]:
    for each in _evidence(verdict, "source"):
        subject = "Its address" if each.field == "url" else "The linked site"
        yield f"{subject} {_quote(each.quote)} {each.note}."
    for each in _evidence(verdict, "claims"):
        if each.note.startswith("is "):
            yield f"Its claim {each.note}."


def _wording(verdict: Verdict, checks: FactChecks) -> Iterator[str]:
    if checks.excused == 1:
        yield "Its wording is not counted against it."
        return
    if not checks.against or verdict.signals["consensus"].contribution:
        yield _resemblance(verdict.signals["consensus"], verdict.flagged)
    sourcing = [each for each in _evidence(verdict, "claims") if each.note in _SOURCING]
    if points := _points(_evidence(verdict, "language") + sourcing):
        yield f"It has {points}."
    if (fresh := verdict.signals.get("freshness")) and fresh.score > _STALE and verdict.flagged:
        yield f"It may be an old story ({_quotes(fresh.evidence) or 'by its date'})."


def _spread(verdict: Verdict) -> Iterator[str]:
    signal = verdict.signals.get("propagation")
    if signal and abs(signal.contribution) >= _UNDECIDED:
        yield f"It spread like {'known misinformation' if signal.contribution > 0 else 'ordinary posts'}."
        if signal.evidence:
            yield f"The shares that counted most: {'; '.join(each.note for each in signal.evidence)}."


def _evidence(verdict: Verdict, signal: str) -> list[Evidence]:
    return verdict.signals[signal].evidence if signal in verdict.signals else []


def _resemblance(signal: Signal, flagged: bool) -> str:
    if abs(signal.score - 0.5) < _UNDECIDED:
        return "The classifier leans neither way."
    words = f", in words such as {_quotes(signal.evidence)}" if signal.evidence else ""
    if signal.score <= 0.5:
        return f"It reads like ordinary posts{words}."
    if flagged:
        return f"It reads like known misinformation{words}."
    return f"It has some likeness to known misinformation{words}, but too little to flag it."


def _points(evidence: list[Evidence]) -> str:
    by_note: dict[str, list[Evidence]] = {}
    for each in evidence:
        by_note.setdefault(each.note, []).append(each)
    return _listed([f"{note} ({_quotes(found)})" for note, found in by_note.items()])


def _quotes(evidence: Iterable[Evidence]) -> str:
    quotes = list({each.quote: None for each in evidence})
    return _listed([_quote(quote) for quote in quotes[:_QUOTES_A_POINT]])


def _quote(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """Marks inside are made plain, so that a post cannot close the quotation and speak as fnd."""
    inner = " ".join(text.split()).replace("“", '"').replace("”", '"')
    return f"“{inner[:longest]}”{'…' * (len(inner) > longest)}"


def _listed(parts: list[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts)
