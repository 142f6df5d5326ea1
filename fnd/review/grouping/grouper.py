"""Putting flagged posts in the cases of the posts that say the same."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, bindparam, func, select, true
from sqlalchemy.dialects.postgresql import ARRAY

from fnd.review.cases import Member, Opening, add_members, merge, open_cases
from fnd.review.grouping.index import read_wordings, store_wordings
from fnd.review.grouping.links import Links
from fnd.review.grouping.particulars import Particulars, particulars_of, strays
from fnd.review.grouping.wordings import Wording
from fnd.store.case_totals import Case, lock_cases
from fnd.store.statements import among
from fnd.store.tables.cases import case_posts, case_wordings

_WORDINGS_A_CASE = 96
_NOTHING_NEW = 0.97


class Copies(NamedTuple):
    wording: Wording
    members: list[Member]


class Twin(NamedTuple):
    case_key: int
    similarity: float


@dataclass(eq=False)
class _Group:
    """A case as this batch will leave it. `case` is None for one that it opens."""

    case: Case | None = None
    precedent: int | None = None
    wordings: list[Wording] = field(default_factory=list)
    new_wordings: list[tuple[int, Wording]] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    absorbed: list[tuple[Case, float]] = field(default_factory=list)
    merged_into: _Group | None = None

    @property
    def size(self) -> int:
        return len(self.members) + (self.case.size if self.case else 0)

    @property
    def takes_wordings(self) -> bool:
        return self.case is None or (self.case.state == "open" and not self.case.leased)

    def current(self) -> _Group:
        return self.merged_into.current() if self.merged_into else self

    def similarity(self, wording: Wording) -> float:
        return wording.cosine(self.wordings[0]) if self.wordings else 1.0


def twins_of(connection: Connection, digests: Collection[bytes]) -> dict[bytes, Twin]:
    """The newest flagged case that holds a copy of each."""
    newest = select(*case_posts.c["digest", "case_key", "similarity"]).where(case_posts.c.grouped)
    newest = newest.order_by(case_posts.c.case_key.desc()).limit(1)
    if connection.dialect.name == "sqlite":
        query = newest.where(case_posts.c.digest == bindparam("wanted"))
        rows = [row for each in digests for row in connection.execute(query, {"wanted": each})]
    else:
        wanted = func.unnest(bindparam("wanted", list(digests), ARRAY(LargeBinary))).table_valued("digest")
        wanted = wanted.render_derived()
        found = newest.where(case_posts.c.digest == wanted.c.digest).lateral()
        rows = list(connection.execute(select(found).select_from(wanted).join(found, true())))
    return {bytes(digest): Twin(case_key, similarity) for digest, case_key, similarity in rows}


def group(connection: Connection, flagged: Mapping[bytes, Copies], links: Links) -> None:
    """The caller holds the grouping lock."""
    twins = twins_of(connection, flagged)
    placing = _Placing(connection, links)
    placing.load({twin.case_key for twin in twins.values()})
    rest = {
        digest: each for digest, each in flagged.items() if not placing.copy(digest, each, twins.get(digest))
    }
    links.find(connection, {digest: each.wording for digest, each in rest.items()})
    placing.load_linked(rest)
    for digest, copies in rest.items():
        placing.place(digest, copies, twins.get(digest))
    placing.write()


class _Placing:
    def __init__(self, connection: Connection, links: Links) -> None:
        self._connection, self._links, self._encoder = connection, links, links.linker.encoder
        self._sameness = links.linker.sameness
        self._cases: dict[int, _Group] = {}
        self._new: list[_Group] = []
        self._homes: dict[int | bytes, _Group] = {}  # by what a link points to

    def load(self, case_keys: set[int]) -> None:
        for key, case in lock_cases(self._connection, case_keys - self._cases.keys()).items():
            self._cases[key] = _Group(case, case.precedent)

    def load_linked(self, digests: Collection[bytes]) -> None:
        keys = {link.to for each in digests for link in self._links.of[each] if isinstance(link.to, int)}
        query = select(case_wordings.c.case_key).where(among(self._connection, case_wordings.c.key, keys))
        self.load(set(self._connection.scalars(query)) if keys else set())
        wanted = self._cases.keys() if digests else ()
        for each in read_wordings(self._connection, self._encoder, case_wordings.c.case_key, wanted):
            self._homes[each.key] = self._cases[each.case_key]
            self._cases[each.case_key].wordings.append(each.wording)

    def copy(self, digest: bytes, copies: Copies, twin: Twin | None) -> bool:
        """Exact copies join even a leased case, since its moderator is looking at their words."""
        if twin is None or not (home := self._cases[twin.case_key]).case or home.case.state != "open":
            return False
        home.members += [each._replace(similarity=twin.similarity) for each in copies.members]
        self._homes[digest] = home
        return True

    def place(self, digest: bytes, copies: Copies, twin: Twin | None) -> None:
        alike: defaultdict[_Group, float] = defaultdict(float)
        for to, (similarity, _, remark) in self._links.of[digest]:
            found = self._homes[to].current() if to in self._homes else None
            # One mocking post that slipped into a hoax's case must not bring in all who mock in its words.
            if found and all(self._sameness.makes(each.said, remark) for each in found.wordings):
                alike[found] = max(alike[found], similarity)
        fitting = [each for each in alike if not self._strays(copies.wording, each)]
        takers = sorted((each for each in fitting if each.takes_wordings), key=_seniority)
        home = self._homes[digest] = takers[0] if takers else self._open()
        decided = [*fitting, *([self._cases[twin.case_key]] if twin else [])]
        decisions = [each.case.decision_key for each in decided if each.case and each.case.state == "decided"]
        home.precedent = max(filter(None, [home.precedent, *decisions]), default=None)
        home.members += [each._replace(similarity=home.similarity(copies.wording)) for each in copies.members]
        self._remember(home, copies, alike[home])
        for other in takers[1:]:
            self._merge(home, other)

    def _open(self) -> _Group:
        self._new.append(_Group())
        return self._new[-1]

    def _particulars(self, wording: Wording) -> Particulars:
        return particulars_of(self._sameness.gist(wording.said))

    def _strays(self, wording: Wording, home: _Group) -> bool:
        if wording.said.claims and any(wording.said.claims == each.said.claims for each in home.wordings):
            return False
        return strays(self._particulars(wording), list(map(self._particulars, home.wordings)))

    def _remember(self, home: _Group, copies: Copies, similarity: float) -> None:
        said = copies.wording.said
        new_claims = said.claims and all(said.claims != each.said.claims for each in home.wordings)
        new_words = said.text and (similarity < _NOTHING_NEW or not any(w.said.text for w in home.wordings))
        if new_claims or (new_words and len(home.wordings) < _WORDINGS_A_CASE):
            home.wordings.append(copies.wording)
            home.new_wordings.append((copies.members[0].post_key, copies.wording))

    def _merge(self, home: _Group, other: _Group) -> None:
        if (other.case and other.case.escalated) or any(self._strays(w, home) for w in other.wordings[:3]):
            return
        ceiling = home.similarity(other.wordings[0]) if other.wordings else 1.0
        home.members += [each._replace(similarity=min(each.similarity, ceiling)) for each in other.members]
        home.absorbed += [*other.absorbed, *([(other.case, ceiling)] if other.case else [])]
        home.wordings += other.wordings
        home.new_wordings += other.new_wordings
        home.precedent = home.precedent or other.precedent
        other.merged_into = home

    def write(self) -> None:
        new = [each for each in self._new if not each.merged_into]
        keys = open_cases(
            self._connection, [Opening("flagged", g.members, "review", g.precedent) for g in new]
        )
        grown = {g.case: g for g in self._cases.values() if g.case and g.members and not g.merged_into}
        joining = {case._replace(precedent=each.precedent): each.members for case, each in grown.items()}
        add_members(self._connection, joining)
        written: Sequence[tuple[int, _Group]] = [
            *zip(keys, new, strict=True),
            *((case.key, each) for case, each in grown.items()),
        ]
        for key, each in written:
            for case, ceiling in each.absorbed:
                merge(self._connection, case, key, ceiling)
        wordings = [(key, *pair) for key, each in written for pair in each.new_wordings]
        store_wordings(self._connection, self._encoder, wordings)


def _seniority(home: _Group) -> tuple[bool, int]:
    """The largest stored case stays, so that the fewest rows move."""
    return home.case is None, -home.size
