"""Settling a batch's actions against people's decisions, the cap and the switch, and ruling on them."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, cast

from sqlalchemy import Connection, func, select

from fnd.posts.post import Post
from fnd.review.copies import Digests
from fnd.review.deciding import inheritance
from fnd.review.deciding.inheritance import Legacy
from fnd.review.deciding.rulings import ACTIONS, Standing, Target, new_decision, rule, standings_of
from fnd.review.enforcement.limits import take_allowance
from fnd.scoring.policy import ENFORCING, Policy
from fnd.scoring.verdict import Action
from fnd.settings import Settings
from fnd.store.statements import among
from fnd.store.tables import posts, versions
from fnd.store.tables.cases import case_posts
from fnd.store.tables.decisions import applications, decisions
from fnd.store.verdicts import Assessed
from fnd.store.work import reach_watches

_undos = decisions.alias()


class _Decided(NamedTuple):
    version: int
    action: Action


class _Plan(NamedTuple):
    """`action` is published with the verdict. A `ruling` is the policy's, unless it `inherits` a decision."""

    action: Action
    needs_person: bool = False
    ruling: Action | None = None
    inherits: int | None = None


class Enforcer:
    """One batch's. `posts` go by inbox key. Both steps run in the verdicts' transaction."""

    def __init__(
        self, settings: Settings, policy: Policy, posts: Mapping[int, Post], digests: Digests
    ) -> None:
        self._settings, self._policy, self._posts, self._digests = settings, policy, posts, digests
        self._plans: dict[int, _Plan] = {}

    def settle(self, connection: Connection, assessed: Sequence[Assessed]) -> None:
        """Sets each verdict's action to what will hold."""
        last = {each.post_key: each for each in sorted(assessed, key=lambda each: each.version)}
        standings = standings_of(connection, last)
        decided = _decided(connection, last, standings)
        legacies = self._legacies(connection, [each for key, each in last.items() if key not in decided])
        at_stake = [
            each
            for each in assessed
            if each.verdict.action != "allow"
            or each.inbox_key in legacies
            or each.post_key in standings
            or each.post_key in decided
        ]
        outdated = self._watch_reach(connection, last) | _edited_since(connection, at_stake)
        for each in at_stake:
            standing = standings.get(each.post_key)
            if person := decided.get(each.post_key):
                plan = _defer_to(person, each)
            elif each is not last[each.post_key]:
                plan = _hold(each.verdict.action, standing)._replace(needs_person=False)
            elif each.post_key in outdated or (standing and standing.undone):
                plan = _hold(each.verdict.action, standing)
            else:
                plan = _automatic(each, standing, legacies.get(each.inbox_key))
            self._plans[each.inbox_key] = plan
        self._limit(connection, at_stake, standings)
        for each in at_stake:
            each.verdict.action = self._plans[each.inbox_key].action

    def enforce(self, connection: Connection, assessed: Sequence[Assessed]) -> set[int]:
        """Makes the rulings, and returns the inbox keys of the verdicts that need a person."""
        targets = []
        for each in assessed:
            if (plan := self._plans.get(each.inbox_key)) and plan.ruling:
                # A decision for each post, so that undoing one touches no other.
                key = plan.inherits or new_decision(connection, "policy", plan.ruling)
                targets.append(Target(key, each.post_key, each.version, each.event_key, automatic=True))
        rule(connection, self._settings, targets)
        return {key for key, plan in self._plans.items() if plan.needs_person}

    def _legacies(self, connection: Connection, assessed: Sequence[Assessed]) -> dict[int, Legacy]:
        if (since := inheritance.open_since(connection, self._policy.inherit_hours)) is None:
            return {}
        digests = [self._digests[each.inbox_key] for each in assessed]
        found = inheritance.legacies(connection, set(digests), since)
        given = (self._posts[each.inbox_key] for each in assessed)
        says_enough = cache(inheritance.says_enough)
        return {
            each.inbox_key: found[digest]
            for each, post, digest in zip(assessed, given, digests, strict=True)
            if digest in found
            and "satire" not in each.verdict.flags
            and (each.verdict.verdict == "FALSE" or says_enough(post.title, post.text))
        }

    def _watch_reach(self, connection: Connection, last: Mapping[int, Assessed]) -> set[int]:
        """Returns the posts that have outgrown the reach they were assessed at, and so get a recheck."""
        if not any(each.min_reach for each in self._policy.rules):
            return set()
        steps = {
            key: self._policy.next_reach(each.verdict, self._posts[each.inbox_key].reach)
            for key, each in last.items()
        }
        for key in _edited_since(connection, list(last.values())):
            del steps[key]
        return reach_watches.watch(connection, steps)

    def _limit(
        self, connection: Connection, assessed: Sequence[Assessed], standings: Mapping[int, Standing]
    ) -> None:
        """Lifting or easing a restriction is free. What is harsher needs the switch and the cap."""
        harsher = [
            each
            for each in assessed
            if (ruling := self._plans[each.inbox_key].ruling)
            and ACTIONS.index(ruling) > ACTIONS.index(_in_force(standings.get(each.post_key)))
        ]
        for each in harsher[take_allowance(connection, len(harsher), self._policy.daily_cap) :]:
            self._plans[each.inbox_key] = _hold("review", standings.get(each.post_key))


def _in_force(standing: Standing | None) -> Action:
    return cast(Action, standing.action) if standing else "allow"


def _defer_to(person: _Decided, each: Assessed) -> _Plan:
    """Only a person follows a person: an edit goes back to them, and lifts nothing meanwhile."""
    if each.version <= person.version:
        return _Plan(person.action)
    unrestricted = person.action == "allow" and each.verdict.action != "allow"
    return _Plan("review" if unrestricted else person.action, needs_person=True)


def _hold(wanted: Action, standing: Standing | None) -> _Plan:
    """Changes nothing, and publishes nothing that a receiver would take for a change."""
    if standing and standing.action in ENFORCING:
        return _Plan(_in_force(standing), wanted not in ("allow", standing.action))
    return _Plan("allow") if wanted == "allow" else _Plan("review", needs_person=True)


def _automatic(each: Assessed, standing: Standing | None, legacy: Legacy | None) -> _Plan:
    inherited = standing is not None and standing.kind != "policy"
    if standing and inherited and standing.version == each.version:
        return _Plan(_in_force(standing))  # a person decided these very words
    if legacy:
        return _Plan(legacy.action, ruling=legacy.action, inherits=legacy.decision_key)
    action = each.verdict.action
    earned: Action = action if action in ENFORCING else "allow"
    # An edit that earns by policy what it had inherited must not fall with that decision.
    changes = earned != _in_force(standing) or (inherited and earned != "allow")
    return _Plan(action, action == "review", earned if changes else None)


def _decided(
    connection: Connection, last: Mapping[int, Assessed], standings: Mapping[int, Standing]
) -> dict[int, _Decided]:
    """What people have decided of these posts, even if a large decision has yet to reach them."""
    under_way = (
        select(case_posts.c.post_key, case_posts.c.version, decisions.c.action)
        .join_from(applications, decisions, decisions.c.key == applications.c.decision_key)
        .join(case_posts, case_posts.c.case_key == decisions.c.case_key)
        .where(decisions.c.kind == "review", among(connection, case_posts.c.post_key, last))
        .where(case_posts.c.post_key > applications.c.done_up_to)
        .where(~select(_undos.c.key).where(_undos.c.undoes == decisions.c.key).exists())
        .order_by(applications.c.decision_key)
    )
    ruled = {
        key: _Decided(each.version, _in_force(each)) for key, each in standings.items() if each.by_person
    }
    return ruled | {key: _Decided(version, action) for key, version, action in connection.execute(under_way)}


def _edited_since(connection: Connection, assessed: Sequence[Assessed]) -> set[int]:
    """The posts that have a later version than any of these, whose own verdict will say what to do."""
    newest: dict[int, int] = {}
    for each in assessed:
        newest[each.post_key] = max(each.version, newest.get(each.post_key, 0))
    if not newest:
        return set()
    latest = select(func.max(versions.c.version)).where(versions.c.post_key == posts.c.key)
    query = select(posts.c.key, latest.scalar_subquery()).where(among(connection, posts.c.key, newest))
    return {key for key, version in connection.execute(query) if version > newest[key]}
