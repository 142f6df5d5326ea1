"""Searching the stored claims, without judging a post."""

from collections.abc import Iterable, Iterator
from itertools import batched, islice
from pathlib import Path
from typing import Any

from fnd.errors import InputError
from fnd.evidence.matching.index import ClaimIndex, Hit
from fnd.evidence.matching.segments import segments
from fnd.features.measure import passages_of
from fnd.pipeline.choosing import choose_bundle
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post
from fnd.settings import Settings
from fnd.store.evidence_opening import open_evidence

_BATCH = 128


def search_claims(
    settings: Settings, posts: Iterable[Post], top: int, model: Path | None = None
) -> Iterator[dict[str, Any]]:
    """For each post its `id`, and its nearest claims as `matches`."""
    evidence = open_evidence(settings)
    stages = Stages(
        settings, evidence, choose_bundle(settings, evidence.database if evidence else None, model)
    )
    index = stages.knowledge.claims(stages.knowledge.revision())
    if index is None:
        raise InputError("there are no claims to search: run `fnd claims import FILE` first")
    for batch in batched(posts, _BATCH):
        queries = [_queries(post, index) for post in batch]
        texts = [text for each in queries for text in each]
        found = iter(index.search(texts, stages.embed_for_claims(texts), top))
        for post, each in zip(batch, queries, strict=True):
            hits = [hit for part in islice(found, len(each)) for hit in part]
            yield {"id": post.id, "matches": [_match(index, hit) for hit in _best(hits)[:top]]}


def _queries(post: Post, index: ClaimIndex) -> list[str]:
    texts = [each.text[start:end] for each in passages_of(post) for start, end in segments(each.text)]
    return [texts[place] for place in index.most_promising(texts, least=0) if texts[place].strip()]


def _best(hits: list[Hit]) -> list[Hit]:
    by_row: dict[int, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.similarity):
        by_row.setdefault(hit.row, hit)
    return list(by_row.values())


def _match(index: ClaimIndex, hit: Hit) -> dict[str, Any]:
    claim = index.claims[hit.row]
    details = {"rating": claim.rating, "url": claim.url, "claim": claim.text}
    return {"claim_id": claim.id, "similarity": hit.similarity, **details}
