"""What a batch of verdicts does to cases."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from fnd.review.cases import Member, Opening, open_case, open_cases
from fnd.review.copies import Digests
from fnd.review.grouping.grouper import Copies, group, twins_of
from fnd.review.grouping.links import Linker, Links
from fnd.review.grouping.wordings import Wording
from fnd.review.sampling import is_sampled, room_for_samples
from fnd.settings import Settings
from fnd.store.case_totals import NO_LEASE, Case, lock_cases, lock_grouping, refresh
from fnd.store.database import Database
from fnd.store.statements import among
from fnd.store.tables import posts, versions
from fnd.store.tables.cases import case_posts, cases, reports
from fnd.store.verdicts import Assessed


class _Place(NamedTuple):
    case: Case
    version: int


class CaseOpener:
    """One batch's. `wording_of` goes by inbox key."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        linker: Linker,
        digests: Digests,
        wording_of: Callable[[int], Wording],
    ) -> None:
        self._database, self._settings = database, settings
        self._digests, self._wording_of = digests, wording_of
        self._links = Links(linker)
        self._wordings: dict[bytes, Wording] = {}

    def prepare(self, inbox_keys: Collection[int]) -> None:
        """Compares the posts that will likely need a case, so that `open` holds its lock for less time."""
        by_digest = {self._digests[key]: key for key in inbox_keys}
        if by_digest:
            with self._database.snapshot() as connection:
                known = twins_of(connection, by_digest)
                new = {digest: self._wording(key) for digest, key in by_digest.items() if digest not in known}
                self._links.find(connection, new)

    def open(self, connection: Connection, assessed: Sequence[Assessed], wanted: Collection[int]) -> None:
        """`wanted` has the inbox keys of the verdicts that need a person. The posts are locked."""
        held = {post_key for post_key, _, _ in _holdings(connection, {each.post_key for each in assessed})}
        touched = {
            each.post_key: each
            for each in sorted(assessed, key=lambda each: each.version)
            if each.inbox_key in wanted or each.post_key in held or self._is_sample(each)
        }
        if not touched:
            return
        members = self._members(connection, touched)
        lock_grouping(connection)
        places = _places(connection, held)
        flagged: dict[bytes, Copies] = {}
        edits, samples, changed = [], [], set[int]()
        for member in sorted(members, key=lambda each: touched[each.post_key].inbox_key):
            each = touched[member.post_key]
            needs_person = each.inbox_key in wanted
            kept = _follow(connection, member, needs_person, places[member.post_key], changed)
            if any(_shows(place, member) for place in kept):
                continue
            if kept:
                decisions = filter(None, (place.case.decision_key for place in kept))
                edits.append(Opening("edit", [member], precedent=max(decisions, default=None)))
            elif needs_person:
                copies = flagged.setdefault(member.digest, Copies(self._wording(each.inbox_key), []))
                copies.members.append(member._replace(grouped=True))
            elif self._is_sample(each):
                samples.append(Opening("sample", [member]))
        for case_key in changed:
            refresh(connection, case_key)
        room = room_for_samples(connection, self._settings) if samples else 0
        open_cases(connection, edits + samples[:room])
        if flagged:
            group(connection, flagged, self._links)

    def _is_sample(self, each: Assessed) -> bool:
        allowed = each.cause == "first" and each.verdict.action == "allow"
        return allowed and is_sampled(self._database, self._settings, each.verdict.id)

    def _wording(self, inbox_key: int) -> Wording:
        if (digest := self._digests[inbox_key]) not in self._wordings:
            self._wordings[digest] = self._wording_of(inbox_key)
        return self._wordings[digest]

    def _members(self, connection: Connection, by_post: Mapping[int, Assessed]) -> list[Member]:
        """Leaves out a version that an edit has overtaken: the edit's own verdict will say what to do."""
        latest = select(func.max(versions.c.version)).where(versions.c.post_key == posts.c.key)
        query = select(posts.c.key, posts.c.reach, latest.scalar_subquery())
        rows = connection.execute(query.where(among(connection, posts.c.key, by_post)).order_by(posts.c.key))
        members = []
        for key, reach, version in rows.all():
            if (each := by_post[key]).version == version:
                digest, risk = self._digests[each.inbox_key], each.verdict.risk or 0.0
                members.append(Member(key, version, each.event_key, digest, risk=risk, reach=reach or 0))
        return members


def _holdings(connection: Connection, post_keys: Collection[int]) -> list[tuple[int, int, int]]:
    query = select(*case_posts.c["post_key", "case_key", "version"])
    rows = connection.execute(query.where(among(connection, case_posts.c.post_key, post_keys)))
    return [(post_key, case_key, version) for post_key, case_key, version in rows]


def _places(connection: Connection, post_keys: Collection[int]) -> defaultdict[int, list[_Place]]:
    """Read under the grouping lock, since cases merge."""
    rows = _holdings(connection, post_keys) if post_keys else []
    found = lock_cases(connection, {case_key for _, case_key, _ in rows})
    places = defaultdict(list)
    for post_key, case_key, version in rows:
        if found[case_key].state != "closed":
            places[post_key].append(_Place(found[case_key], version))
    return places


def _shows(place: _Place, member: Member) -> bool:
    return place.version >= member.version


def _follow(
    connection: Connection, member: Member, needs_person: bool, places: Sequence[_Place], changed: set[int]
) -> list[_Place]:
    """Updates the post's rows in cases that no one has seen. Returns its places, and adds to `changed`."""
    kept = []
    for case, version in places:
        if case.state != "open" or case.leased or case.kind != "review":
            kept.append(_Place(case, version))
            continue
        row = (case_posts.c.case_key == case.key) & (case_posts.c.post_key == member.post_key)
        if case.origin == "flagged" and (not needs_person or version != member.version):
            connection.execute(case_posts.delete().where(row))
            if case.reports and (moved := _keep_reports(connection, member, case)):
                kept.append(_Place(moved, member.version))
        else:
            fields = {name: getattr(member, name) for name in ("version", "verdict_key", "digest", "risk")}
            connection.execute(case_posts.update().where(row).values(fields))
            kept.append(_Place(case, member.version))
        if version != member.version:  # whoever let a lease lapse must not decide on words they have not seen
            connection.execute(cases.update().where(cases.c.key == case.key).values(NO_LEASE))
        changed.add(case.key)
    return kept


def _keep_reports(connection: Connection, member: Member, left: Case) -> Case | None:
    """Whoever reported a post is still owed a person's look when it leaves its case."""
    theirs = (reports.c.post_key == member.post_key) & (reports.c.case_key == left.key)
    if not (count := connection.scalar(select(func.count()).where(theirs))):
        return None
    key = open_case(connection, "report", [member])
    connection.execute(reports.update().where(theirs).values(case_key=key))
    for case_key, change in ((left.key, -count), (key, count)):
        connection.execute(
            cases.update().where(cases.c.key == case_key).values(reports=cases.c.reports + change)
        )
    refresh(connection, key)
    return lock_cases(connection, [key])[key]
