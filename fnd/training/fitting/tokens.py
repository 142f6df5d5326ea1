"""Posts as a transformer reads them."""

from fnd.encoders.chunker import Chunker
from fnd.encoders.spec import EncoderSpec
from fnd.training.prepared import Prepared


def token_ids(posts: Prepared, spec: EncoderSpec) -> list[list[int]]:
    """A list a chunk, and so one a post where `spec` allows one chunk."""
    return Chunker(spec).chunk([analysis.encoder_text() for analysis in posts.analyses]).chunks
