"""Policy: which action a verdict leads to, and how far fnd may go without a person."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from fnd.errors import SetupError
from fnd.posts.post import Count
from fnd.scoring.statement_terms import StatementTerms
from fnd.scoring.verdict import Action, Confidence, Label, Verdict

ENFORCING: frozenset[Action] = frozenset({"label", "demote", "remove"})

type _Some[T] = Annotated[frozenset[T], Meta(min_length=1)]
_Language = Annotated[str, Meta(pattern=r"^[a-z]{2,3}\Z")]


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """It fits a post that meets every condition given. A post without a reach has reached no one."""

    action: Action
    verdict: _Some[Label]
    confidence: _Some[Confidence] | None = None
    language: _Some[_Language] | None = None
    min_reach: Count = 0

    def fits(self, verdict: Verdict, reach: int) -> bool:
        return (
            verdict.verdict in self.verdict
            and reach >= self.min_reach
            and (self.confidence is None or verdict.confidence in self.confidence)
            and (self.language is None or verdict.language in self.language)
        )

    def shadows(self, later: Rule) -> bool:
        pairs = [(getattr(self, name), getattr(later, name)) for name in _CHOICES]
        wider = all(mine is None or (its is not None and its <= mine) for mine, its in pairs)
        return wider and self.min_reach <= later.min_reach


_CHOICES = ("verdict", "confidence", "language")


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    """The first rule that fits decides, then `actions`. Failing both, only a flagged post goes to review."""

    rules: tuple[Rule, ...] = ()
    actions: dict[Label, Action] = {}
    review_mentions: bool = False
    daily_cap: Count = 1000
    inherit_hours: Annotated[float, Meta(ge=0, le=8760)] = 72
    statements: StatementTerms = StatementTerms()

    def __post_init__(self) -> None:
        for number, rule in enumerate(self.rules, 1):
            for before, earlier in enumerate(self.rules[: number - 1], 1):
                if earlier.shadows(rule):
                    raise ValueError(f"rule {number} can never apply: rule {before} takes all of its posts")

    def action(self, verdict: Verdict, reach: int | None, discusses_claim: bool = False) -> Action:
        if "satire" in verdict.flags:
            return "allow"
        action = self._stated(verdict, reach or 0)
        if action == "allow":
            return "review" if self.review_mentions and "mentions_false_claim" in verdict.flags else action
        return "review" if discusses_claim else action

    def next_reach(self, verdict: Verdict, reach: int | None) -> int | None:
        """The least reach above this one at which the action would be another."""
        steps = sorted(rule.min_reach for rule in self.rules if rule.min_reach > (reach or 0))
        return next(
            (step for step in steps if self.action(verdict, step) != self.action(verdict, reach)), None
        )

    def _stated(self, verdict: Verdict, reach: int) -> Action:
        for rule in self.rules:
            if rule.fits(verdict, reach):
                return rule.action
        return self.actions.get(verdict.verdict, "review" if verdict.flagged else "allow")


def load_policy(path: Path | None) -> Policy:
    if path is None:
        return Policy()
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(rules := document.get("rules"), list):
            document["rules"] = _rules(rules)
        return msgspec.convert(document, Policy)
    except (OSError, ValueError) as error:
        raise SetupError(f"policy {path}: {error}") from None


def _rules(tables: Sequence[object]) -> list[Rule]:
    rules = []
    for number, table in enumerate(tables, 1):
        if isinstance(table, dict):  # one choice may stand without brackets
            table |= {name: [table[name]] for name in _CHOICES if isinstance(table.get(name), str)}
        try:
            rules.append(msgspec.convert(table, Rule))
        except ValueError as error:
            raise ValueError(f"rule {number}: {error}") from None
    return rules
