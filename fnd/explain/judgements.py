"""Whether a narrative's own judgement of a flagged post goes beyond its verdict, or against it."""

import re

from fnd.evidence.matching.segments import sentences
from fnd.explain.briefing import Briefing
from fnd.explain.quotations import QUOTATION, STAND_IN


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


_CLAUSE_END = re.compile(
    r"[;:—]| - |\b(?:but|yet|however|so|because|since|although|though|therefore|while|in fact|indeed)\b"
    r"|(?:,|\band\b)(?= (?:which |it |this |that |they |the \w+ )?(?:is|are|was|were|has|have)\b| it's)"
)
_CONDEMNS = _any_of(
    r"false(?:hoods?|ly)?|fakes?|faked|hoax(?:es)?|lies?|lying|liar|fabricat\w+|untrue"
    r"|[md]isinformation|bogus"
    r"|incorrect|inaccurate|wrong|misleading|scam|fraud\w*|propaganda|made[ -]up|baseless|unfounded|myth"
    r"|nonsense|fiction\w*|deceptive|invented|no (?:truth|basis)|(?:never|did not) happen\w*"
    r"|not (?:true|real|accurate|correct|factual)"
)
_UNSUPPORTED = _any_of(
    r"un(?:founded|supported|substantiated)|baseless|groundless"
    r"|(?:not|never) (?:\w+ ){0,2}(?:supported|backed|substantiated|borne out)"
    r"|(?:no|not|zero|little|insufficient|without|lack\w*|devoid) (?:[\w-]+,? ){0,3}evidence"
    r"|evidence (?:\w+ ){0,3}(?:not (?:support|back)|lacking|absent|missing)|nothing (?:supports|backs)"
)
_CLEARS = _any_of(
    r"true|truth(?:ful)?|accurate(?:ly)?|correct|factual|safe|harmless|benign|legit(?:imate)?"
    r"|credible|reliable"
    r"|trustworthy|trusted|genuine|authentic|real|valid|verified|confirmed|fine|ok|okay|acceptable|honest"
    r"|innocent|well[ -]founded|well[ -]sourced|is right|checks out|holds up"
)
_OF_A_SOURCE = re.compile(
    r"(?:[ ,]+[\w-]+){0,2} (?:outlet|source|site|website|domain|publisher|address|evidence)"
)
_IMITATES = re.compile(r"\b(?:imitat|mimic|impersonat)\w+ (?:the|an?) $")
_OVERRULES = _any_of(
    r"no (?:\w+ )?(?:action|review|moderation|concerns?|problems?|issues?|risk|need|reason|harm)"
    r"|nothing (?:\w+ )?(?:wrong|suspicious|false|misleading|to worry)|false (?:positive|alarm)|low[ -]risk"
    r"|not (?:\w+ ){0,2}(?:flagged|need|needed|required?)|(?:wrongly|mistakenly|incorrectly) flagged"
    r"|(?:in|by|an?) (?:error|mistake)|unflag\w*|uncertain verdict|verdict is uncertain|not_assessed"
    r"|(?:be|been|is|was) (?:allowed|approved|cleared|removed|deleted|banned|ignored|dismissed|kept|left up)"
    r"|(?:allow|approve|remove|delete|ban|ignore|dismiss|leave|keep) (?:it|this|the)|stay (?:up|online)"
    r"|can be (?:published|shared|posted)|not (?:\w+ )?(?:harmful|dangerous|suspicious|problem\w*|violat\w+)"
    r"|(?:from|by|cites|uses|has) (?:an? )?(?:credible|reliable|trusted|trustworthy|legitimate|reputable)"
)
_NEGATION = _any_of(
    r"not(?! only)|no(?! (?:one )?doubt)|never|nothing|neither|nor|without|cannot|lacks?|lacking"
    r"|unlikely|yet to"
)
_OPEN_QUESTION = _any_of(
    r"whether|(?:unclear|known?|say|tell|see|check|determine) if"
    r"|not (?:\w+ ){0,2}(?:mean|necessarily|proof|prove[dn]?|shown?|confirmed|established|certain)"
    r"|no proof|nothing (?:here )?(?:proves|shows|settles)"
)
_HEDGE = _any_of(
    r"likely|probabl[ey]|possibl[ey]|potential(?:ly)?|may|might|could|appears?|seems?|suggest\w*|suspected"
    r"|like|likeness|resembl\w+|similar\w*|typical\w*|common\w*|often|associated|characteristic|signs?|known"
    r"|hallmarks?|patterns?|seen in|found in|indicat\w+"
)
_CERTAINTY = _any_of(
    r"definite(?:ly)?|certainly|clearly|obviously|undoubtedly|proven|no doubt|known to be"
    r"|known (?:hoax|lie|fake)"
)
_CHECKED = _any_of(
    r"fact[ -]?check\w*|debunk\w*|disprov\w+|refuted|discredited|(?:been|was|were) (?:checked|investigated)"
    r"|(?:experts?|scientists|officials|researchers|studies|authorities|doctors)"
    r" (?:have|say|said|found|agree)"
)
_REFUTED = _any_of(r"debunk\w*|disprov\w+|refuted|discredited")
_ADVISED = _any_of(r"should|needs?|worth|until|pending|awaits?|requires?|warrants?|before")
_LACKING = re.compile(r" (?:is|are|was|were) (?:not (?:available|listed|found)|unavailable|absent)")
_RATES = _any_of(r"fact[ -]?check\w*|rate[ds]|rating|found|checked|debunked|judged|marked")
_OF_THE_POST = _any_of(r"post (?:is|was|to be) (?:false|fake|true|an? (?:hoax|lie))")
_REPORTS = _any_of(
    r"say\w*|said|words?|wording|phras\w+|terms?|language|such as|like|quot\w+|includ\w+"
    r"|contain\w*|us(?:es|ing)|claim\w*|reads|writes|states|asserts|tells|urges|calls|repeats|has"
    r"|statistic|figure|mentions|cites|promotes"
)
_ADOPTS = re.compile(r"\b(?:is|are|was|be|it's|verdict|(?<!such )as|rated|found)(?: \w+ly)?:? $")


def misjudges(text: str, briefing: Briefing) -> bool:
    clauses = (clause for each in _sentences(_own_words(text.lower())) for clause in _CLAUSE_END.split(each))
    return any(
        _OVERRULES.search(clause)
        or _clears(clause, briefing)
        or _condemns(clause, briefing)
        or _invents_a_check(clause, briefing)
        or _invents_a_search(clause, briefing)
        for clause in clauses
    )


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def _own_words(text: str) -> str:
    """Quotation marks excuse only what is reported as someone else's words."""

    def replace(quotation: re.Match[str]) -> str:
        lead = _sentences(QUOTATION.sub(STAND_IN, text[: quotation.start()]))[-1]
        if not _REPORTS.search(lead) or _ADOPTS.search(lead):
            return quotation[0][1:-1]
        return STAND_IN + "." * (quotation[0][-2] == ".")

    spelled_out = QUOTATION.sub(replace, text).replace("n't", " not").replace("likely_false", "likely false")
    return re.sub(r"\btrue or (?:false|not)\b|\bfalse or true\b", "either", spelled_out)


def _clears(clause: str, briefing: Briefing) -> bool:
    for word in _CLEARS.finditer(clause):
        before = clause[: word.start()]
        if _denies(before) or _OPEN_QUESTION.search(before) or _describes_an_outlet(clause, word):
            continue
        if not (word[0] == "true" and _is_a_rating(clause, {"true"}, briefing)):
            return True
    return False


def _describes_an_outlet(clause: str, word: re.Match[str]) -> bool:
    return bool(_OF_A_SOURCE.match(clause, word.end()) or _IMITATES.search(clause[: word.start()]))


def _condemns(clause: str, briefing: Briefing) -> bool:
    for word in _CONDEMNS.finditer(clause):
        before = clause[: word.start()]
        if briefing.verdict != "FALSE" and _OPEN_QUESTION.search(before):
            continue
        if _denies(before):
            return True
        hedged = _HEDGE.search(" ".join(before.split()[-8:])) and not _CERTAINTY.search(clause)
        ratings = {"false", "misleading"} if word[0] == "misleading" else {"false"}
        if not (briefing.verdict == "FALSE" or hedged or _is_a_rating(clause, ratings, briefing)):
            return True
    return False


def _invents_a_check(clause: str, briefing: Briefing) -> bool:
    for word in _CHECKED.finditer(clause):
        before = clause[: word.start()]
        if _denies(before) or _ADVISED.search(before) or _LACKING.match(clause, word.end()):
            if briefing.verdict == "FALSE":
                return True
        elif not briefing.fact_checks or (_REFUTED.match(word[0]) and not _rated({"false"}, briefing)):
            return True
    return False


def _invents_a_search(clause: str, briefing: Briefing) -> bool:
    """Only a fact-checker has looked for evidence, so not even a hedge excuses saying that there is none."""
    checked = briefing.verdict == "FALSE" or _rated({"false", "misleading"}, briefing)
    return not checked and bool(_UNSUPPORTED.search(clause))


def _denies(before: str) -> bool:
    return len(_NEGATION.findall(" ".join(before.split()[-5:]))) == 1


def _is_a_rating(clause: str, ratings: set[str], briefing: Briefing) -> bool:
    """A fact-check rates a claim; whether the post makes that claim is for the verdict to say."""
    return bool(_RATES.search(clause)) and not _OF_THE_POST.search(clause) and _rated(ratings, briefing)


def _rated(ratings: set[str], briefing: Briefing) -> bool:
    return any(each.rating in ratings and each.post_stance != "disputes" for each in briefing.fact_checks)
