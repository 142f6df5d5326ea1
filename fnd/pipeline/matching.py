"""The part of the embed stage that looks for fact-checked claims and reads live replies."""

from msgspec.structs import replace

from fnd.encoders.encoder import Embed
from fnd.errors import SetupError
from fnd.evidence.knowledge import Knowledge
from fnd.evidence.matching.framing import WEIGHTS, FrameReader
from fnd.evidence.matching.matcher import Matcher, matcher_over
from fnd.evidence.reports import reports_on
from fnd.features.measure import passages_of
from fnd.models.bundle import Bundle
from fnd.pipeline.batch import Batch


class Matching:
    def __init__(self, knowledge: Knowledge, embed: Embed, bundle: Bundle) -> None:
        if not bundle.weights.keys() >= set(WEIGHTS):
            raise SetupError("the bundle has no stance weights; `fnd train` makes a whole one")
        self._knowledge, self._embed = knowledge, embed
        self.reader = FrameReader(bundle.weights, bundle.manifest.stance_words)

    def add_to(self, batch: Batch) -> Batch:
        """All of a post is searched, in any language, however much of it the classifiers read."""
        index = self._knowledge.claims(batch.evidence_revision)
        if index is None and not any(batch.replies):
            return batch
        examples = dict(zip(batch.analysis_of, batch.posts, strict=True))
        contents = [
            each.passages if each.covered and each.share_read == 1 else passages_of(examples[row])
            for row, each in enumerate(batch.analyses)
        ]
        understood = [analysis.covered for analysis in batch.analyses]
        stored = Matcher(index, self._embed, self.reader).match(contents, understood) if index else []
        live, reports = {}, {}
        for place, reply in enumerate(batch.replies):
            row = batch.analysis_of[place]
            if reply and reply.claims:
                matcher = matcher_over(reply.claims, self._embed, self.reader)
                live[place] = matcher.match([contents[row]], [understood[row]])[0]
            if reply and reply.articles and understood[row]:
                reports[place] = reports_on(contents[row][0], reply.articles, self._embed, self.reader)
        matches = {row: found for row, found in enumerate(stored) if found}
        return replace(batch, matches=matches, live_matches=live, reports=reports)
