"""The library's entry point: posts in, verdicts out, nothing stored."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from fnd.errors import InvalidPostError
from fnd.evidence.knowledge import EvidenceStore
from fnd.models.bundle import Bundle
from fnd.pipeline.batch import Batch
from fnd.pipeline.choosing import active_in, bundle_for
from fnd.pipeline.stages import Analyser, Stages, in_this_process
from fnd.posts.parsing import parse_post
from fnd.posts.post import Post
from fnd.scoring.verdict import Verdict
from fnd.settings import load_settings
from fnd.store.evidence_opening import open_evidence

PostLike = Post | Mapping[str, Any] | str

_BATCH_POSTS = 512
_BATCH_CHARACTERS = 1 << 19
_BATCHES_AHEAD = 2


class Detector:
    """Assesses posts with a bundle and the stored claims and ratings.

    An argument that is left out comes from its `FND_*` variable. Unless `model` or `evidence` is given,
    each call uses the bundle that is active as it begins.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        device: str | None = None,
        evidence: EvidenceStore | None = None,
        *,
        analyser: Analyser = in_this_process,
    ) -> None:
        self._settings, self._folder = load_settings(device=device), Path(model) if model else None
        self._stored = stored = None if evidence else open_evidence(self._settings)
        self._evidence = evidence or stored
        self._database = stored.database if stored and not model else None
        self._analyser = analyser
        self._active = active_in(self._database)
        self.stages = self._load(self._active)
        self._loaded: Stages | None = None

    @property
    def bundle(self) -> Bundle:
        return self.stages.bundle

    def close(self) -> None:
        """Lets go of the database's connections. A later call opens them again."""
        if self._stored:
            self._stored.database.engine.dispose()

    def _load(self, active: str | None) -> Stages:
        bundle = bundle_for(self._settings, self._database, active, self._folder)
        return Stages(self._settings, self._evidence, bundle, self._analyser)

    def _follow_activation(self) -> Stages:
        if (active := active_in(self._database)) != self._active:
            stages = self._load(active)
            stages.with_words = self.stages.with_words
            self.stages, self._active = stages, active
        return self.stages

    @contextmanager
    def without_words(self) -> Iterator[None]:
        """Meanwhile risks are the same and may come much sooner, but verdicts may quote no telling words."""
        before, self.stages.with_words = self.stages.with_words, False
        try:
            yield
        finally:
            self.stages.with_words = before

    def check(self, posts: Iterable[PostLike] | PostLike) -> list[Verdict]:
        """One verdict a post, in order. A post is a mapping of its fields, or just its text.

        A missing id is the post's position, from 1. Raises InvalidPostError, naming that position.
        """
        return list(self.stream([posts] if isinstance(posts, str | Mapping | Post) else posts))

    def stream(self, posts: Iterable[PostLike]) -> Iterator[Verdict]:
        """As `check`, in flat memory. The encoder works on one batch while Python prepares the next."""
        stages = self._follow_activation()
        embedding: deque[Future[Batch]] = deque()
        with ThreadPoolExecutor(_BATCHES_AHEAD + 1, "embed") as pool:
            for batch in _batches(posts):
                if stages is not self._loaded:
                    _load_side_by_side(stages, pool)
                    self._loaded = stages
                embedding.append(pool.submit(_up_to_classify, stages, batch))
                if len(embedding) > _BATCHES_AHEAD:
                    yield from stages.classify(embedding.popleft().result())
            for future in embedding:
                yield from stages.classify(future.result())


def _load_side_by_side(stages: Stages, pool: ThreadPoolExecutor) -> None:
    """An empty batch makes a stage load just what this evidence needs."""
    features = pool.submit(stages.warm, ["features"])
    stages.embed(Batch([], [], evidence_revision=stages.knowledge.revision()))
    features.result()


def _up_to_classify(stages: Stages, batch: Batch) -> Batch:
    return stages.embed(stages.features(batch))


def _batches(posts: Iterable[PostLike]) -> Iterator[Batch]:
    held: list[Post] = []
    characters = 0
    for position, each in enumerate(posts, 1):
        held.append(_as_post(each, position))
        characters += len(held[-1].title) + len(held[-1].text)
        if len(held) == _BATCH_POSTS or characters > _BATCH_CHARACTERS:
            yield _received_now(held)
            held, characters = [], 0
    if held:
        yield _received_now(held)


def _received_now(posts: list[Post]) -> Batch:
    return Batch(posts, [datetime.now(UTC)] * len(posts))


def _as_post(given: PostLike, position: int) -> Post:
    if isinstance(given, Post):
        return given
    try:
        return parse_post({"text": given} if isinstance(given, str) else given, default_id=position)
    except InvalidPostError as error:
        raise InvalidPostError(f"post {position}: {error}") from None
