"""Whether a post may only be discussing a claim. It changes no verdict: the policy then asks for a person."""

from fnd.evidence.matching.cues import has_verdict_words
from fnd.posts.normalise import normalise
from fnd.scoring.fact_checks import FactChecks
from fnd.scoring.observed import Observed


def may_be_discussing(seen: Observed, checks: FactChecks) -> bool:
    """Beside a false claim that the post asserts, those that are merely near it do not count."""
    if (against := checks.against) is None:
        return any(each.stance != "asserts" for each in seen.matches)
    if any(each.stance != "asserts" and each.strength for each in seen.matches):
        return True
    # The stance can be misread, so a fact-checker's words anywhere else in the post also call for a person.
    field, start, end = against.span
    texts = {"title": seen.post.title, "text": seen.post.text}
    holder = texts.pop(field)
    return any(
        has_verdict_words(normalise(text).text) for text in (holder[:start], holder[end:], *texts.values())
    )
