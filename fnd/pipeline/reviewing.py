"""What is done with a batch's verdicts in the transaction that stores them: rulings, then cases."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from fnd.pipeline.batch import Batch
from fnd.pipeline.stages import Stages
from fnd.review.copies import Digests
from fnd.review.enforcement.batch import Enforcer
from fnd.review.grouping.links import Linker
from fnd.review.grouping.sameness import Sameness
from fnd.review.grouping.wordings import Wording, wording_of
from fnd.review.opening import CaseOpener
from fnd.scoring.verdict import Verdict
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.verdicts import Assessed, Hooks


class Reviewing:
    """One for each bundle that a process runs."""

    def __init__(self, database: Database, stages: Stages, settings: Settings) -> None:
        self._database, self._stages, self._settings = database, stages, settings
        sameness = Sameness(stages.matching.reader, stages.embed_for_claims)
        self._linker = Linker(sameness, stages.bundle.manifest.encoder.id)

    def hooks(self, batch: Batch, verdicts: Mapping[int, Verdict]) -> Hooks:
        """`verdicts` go by inbox key, in the order of the batch's posts."""
        posts = dict(zip(verdicts, batch.posts, strict=True))
        rows = dict(zip(verdicts, batch.analysis_of, strict=True))
        covered = (row for row, analysis in enumerate(batch.analyses) if analysis.covered)
        vectors = dict(zip(covered, self._stages.vectors_of(batch), strict=True))

        def wording(inbox_key: int) -> Wording:
            row = rows[inbox_key]
            return wording_of(batch.analyses[row], vectors.get(row), batch.matches.get(row, ()))

        digests = Digests(self._database, posts)
        opener = CaseOpener(self._database, self._settings, self._linker, digests, wording)
        opener.prepare([key for key, verdict in verdicts.items() if verdict.action == "review"])

        enforcer = Enforcer(self._settings, self._stages.policy, posts, digests)

        def after(connection: Connection, assessed: Sequence[Assessed]) -> None:
            opener.open(connection, assessed, enforcer.enforce(connection, assessed))

        return Hooks(enforcer.settle, after)
