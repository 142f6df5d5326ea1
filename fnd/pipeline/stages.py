"""The stages, as plain functions over a batch. Each loads only what it needs."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from threading import Lock

import numpy as np
from msgspec.structs import replace

from fnd.encoders.encoder import Encoder, Vectors
from fnd.evidence.knowledge import EvidenceStore, Knowledge
from fnd.features.analysis import Analysis
from fnd.features.definitions import Definition
from fnd.models.bundle import Bundle, load_bundle
from fnd.models.linear import Prediction
from fnd.models.network import Network
from fnd.models.parts import Hardware, Rows
from fnd.pipeline.batch import Batch
from fnd.pipeline.matching import Matching
from fnd.pipeline.pacing import steps_within
from fnd.posts.post import Post
from fnd.recent import Recent
from fnd.scoring.observed import Observed
from fnd.scoring.policy import load_policy
from fnd.scoring.scorer import Scorer
from fnd.scoring.verdict import Verdict
from fnd.settings import Settings

Analyse = Callable[[list[Post]], list[Analysis]]
Analyser = Callable[[dict[str, Definition], list[str], str], Analyse]  # from features, languages and pipeline

STAGES = ("features", "embed", "classify", "explain")

_Content = tuple[str, str, str | None]
_REMEMBERED_BYTES = 8 << 20


def _analysis_bytes(content: _Content) -> int:
    return 3000 + 4 * sum(len(part or "") for part in content)


def in_this_process(features: dict[str, Definition], languages: list[str], pipeline: str) -> Analyse:
    from fnd.features.extractor import Extractor  # spaCy is slow to import

    return Extractor(features, languages, pipeline).analyse


class Stages:
    def __init__(
        self,
        settings: Settings,
        evidence: EvidenceStore | None = None,
        bundle: Bundle | None = None,
        analyser: Analyser = in_this_process,
    ) -> None:
        self._settings, self._analyser, self._analysing = settings, analyser, Lock()
        self.with_words = True  # finding them is most of some bundles' work
        self.bundle = bundle or load_bundle(settings.model).with_features(settings.features)
        self.knowledge = Knowledge(evidence, self.bundle.manifest.claim_encoder.id, self.embed_for_claims)
        self.matching = Matching(self.knowledge, self.embed_for_claims, self.bundle)
        self.policy = load_policy(settings.policy)
        self._scorer = Scorer(self.bundle, self.policy)
        self._analyses = Recent(self._analyse, _analysis_bytes, _REMEMBERED_BYTES)

    @cached_property
    def _measure(self) -> Analyse:
        manifest = self.bundle.manifest
        return self._analyser(manifest.features, manifest.languages, manifest.spacy)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.bundle.manifest.encoder, self._settings.device, self._settings.threads)

    @cached_property
    def _claim_encoder(self) -> Encoder:
        return Encoder(self.bundle.manifest.claim_encoder, self._settings.device, self._settings.threads)

    @cached_property
    def network(self) -> Network | None:
        hardware = Hardware(self._settings.device, self._settings.threads)
        parts = self.bundle.manifest.parts
        return Network(parts, self.bundle.weights, hardware) if parts else None

    def embed_for_claims(self, texts: list[str]) -> Vectors:
        return self._claim_encoder.encode(texts).vectors

    def warm(self, stages: Iterable[str] = STAGES) -> None:
        """Loads what these stages need, so that a missing part fails now and not on a post."""
        for stage in stages:
            if stage == "features":
                self._analyse([])
            elif stage == "embed":
                self._encoder.encode([])
                self._add_predictions(Batch([], []), math.inf)
                self.embed_for_claims([])
                self.knowledge.claims(self.knowledge.revision())
            elif stage == "classify":
                self.embed_for_claims([])  # grouping reads the posts that look alike

    def features(self, batch: Batch, evidence_revision: int | None = None) -> Batch:
        """Also fixes the evidence that the batch is judged by: the latest, unless a revision is given."""
        revision = self.knowledge.revision() if evidence_revision is None else evidence_revision
        places: dict[_Content, int] = {}
        analysis_of = [places.setdefault((p.title, p.text, p.language), len(places)) for p in batch.posts]
        analyses = self._analyses.get(list(places))
        return replace(batch, analyses=analyses, analysis_of=analysis_of, evidence_revision=revision)

    def _analyse(self, contents: list[_Content]) -> list[Analysis]:
        posts = [Post("", title=title, text=text, language=language) for title, text, language in contents]
        with self._analysing:
            return self._measure(posts)

    def embed(self, batch: Batch, seconds: float = math.inf) -> Batch:
        """Gives back only the first posts if the bundle's parts would take longer than `seconds` over all."""
        texts = [analysis.encoder_text() for analysis in batch.analyses if analysis.covered]
        vectors, shares_read = self._encoder.encode(texts)
        packed = vectors.astype(np.float16).tobytes()
        batch = replace(batch, vectors=packed, shares_read=shares_read, backend=self._encoder.backend)
        return self._add_predictions(self.matching.add_to(batch), seconds)

    def _add_predictions(self, batch: Batch, seconds: float) -> Batch:
        """Parts run in this stage because its workers have the GPU."""
        if self.network is None:
            return batch
        rows = Rows(batch.posts, [batch.analyses[row] for row in batch.analysis_of])
        predictions: dict[int, Prediction] = {}
        for step in steps_within(len(batch.posts), seconds):
            places = [place for place in step if rows.analyses[place].covered]
            predictions |= zip(places, self.network.predict(rows.pick(places), self.with_words), strict=True)
        return replace(batch.first(step.stop), predictions=predictions)

    def vectors_of(self, batch: Batch) -> Vectors:
        vectors = np.frombuffer(batch.vectors, np.float16).astype(np.float32)
        return vectors.reshape(len(batch.shares_read), vectors.size // max(1, len(batch.shares_read)))

    def classify(self, batch: Batch) -> list[Verdict]:
        covered = [row for row, analysis in enumerate(batch.analyses) if analysis.covered]
        shares_read = dict(zip(covered, batch.shares_read, strict=True))
        predictions = batch.predictions if self.bundle.manifest.parts else self._predict(batch, covered)
        sources = self.knowledge.sources(batch.evidence_revision)
        verdicts = []
        for place, row in enumerate(batch.analysis_of):
            analysis = batch.analyses[row]
            matches = batch.matches.get(row, [])
            if live := batch.live_matches.get(place):
                matches = sorted(matches + live, key=lambda match: -match.similarity)
            seen = Observed(
                batch.posts[place],
                batch.received_at[place],
                analysis,
                predictions.get(place),
                shares_read.get(row, 1.0) * analysis.share_read,
                matches,
                batch.reports.get(place, ()),
            )
            verdicts.append(self._scorer.score(seen, sources))
        return verdicts

    def _predict(self, batch: Batch, covered: list[int]) -> dict[int, Prediction]:
        found = self.bundle.head.predict([batch.analyses[row] for row in covered], self.vectors_of(batch))
        by_row = dict(zip(covered, found, strict=True))
        return {place: by_row[row] for place, row in enumerate(batch.analysis_of) if row in by_row}
