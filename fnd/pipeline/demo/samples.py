"""The demo: invented posts, judged against invented fact-checks and ratings."""

from pathlib import Path

from fnd.evidence.claim import Claim
from fnd.evidence.claim_files import read_claims
from fnd.evidence.knowledge import FixedEvidence
from fnd.evidence.source_rating import SourceRating
from fnd.evidence.sources.rating_files import read_ratings
from fnd.pipeline.detector import Detector
from fnd.posts.files import read_posts
from fnd.posts.post import Post
from fnd.scoring.verdict import Verdict

SAMPLES = Path(__file__).parents[2] / "samples"


def sample_posts(name: str = "posts") -> list[Post]:
    return [each for each in read_posts(SAMPLES / f"{name}.jsonl") if isinstance(each, Post)]


def sample_claims() -> list[Claim]:
    return [each for each in read_claims(SAMPLES / "claims.jsonl") if isinstance(each, Claim)]


def sample_ratings() -> list[SourceRating]:
    return [each for each in read_ratings(SAMPLES / "sources.csv") if isinstance(each, SourceRating)]


def assess_samples() -> tuple[list[Post], list[Verdict]]:
    posts = sample_posts()
    return posts, Detector(evidence=FixedEvidence(sample_claims(), sample_ratings())).check(posts)
