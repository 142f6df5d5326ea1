"""The parts that recipes share. Each turns posts, or other parts' outputs, into a matrix with a row a post.

A bundle names a part's kind, and only the table here says what code that is.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, Protocol

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fnd.errors import SetupError
from fnd.features.analysis import Analysis
from fnd.posts.post import Post

Matrix = Any  # a two-dimensional array, or SciPy's compressed rows
Weights = Mapping[str, NDArray[Any]]

# Stored bundles rely on each kind's arithmetic: a change to it needs a new version.
KINDS = {
    "features.v1": "features:Features",
    "propagation.v1": "propagation:Propagation",
    "recurrent.v1": "recurrent:Recurrent",
    "transformer.v1": "transformer:Transformer",
    "two_layer.v1": "two_layer:TwoLayer",
    "vote.v1": "vote:Vote",
    "landmarks.v1": "landmarks:Landmarks",
    "logistic.v1": "logistic:Logistic",
    "marks.v1": "marks:Marks",
    "terms.v1": "terms:Terms",
    "trees.v1": "trees:Trees",
    "doc2vec.v1": "doc2vec:Doc2Vec",
    "gate.v1": "gate:Gate",
    "headline-transformer.v1": "headline:HeadlineTransformer",
    "word_vectors.v1": "word_vectors:WordVectors",
}


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """`inputs` names earlier parts. Its weights are those of the bundle that start with `name` and a dot."""

    name: str
    kind: str
    inputs: list[str] = []
    options: dict[str, Any] = {}


class Rows(NamedTuple):
    """Posts that the bundle covers. Parts read text from the analyses, where it is normalised."""

    posts: Sequence[Post]
    analyses: Sequence[Analysis]

    def pick(self, places: Sequence[int]) -> Rows:
        return Rows([self.posts[i] for i in places], [self.analyses[i] for i in places])


class Hardware(NamedTuple):
    device: str = "auto"
    threads: int | None = None


class Kind(Protocol):
    """Gives the same row for a post alone or in any batch, and is safe to share by threads.

    A head gives one column of log-odds that the post is fake. `text_cost` is 0 for a part that reads no
    words, 1 for one that reads them quickly, and 2 for a transformer.
    """

    Options: ClassVar[type[Struct]]
    text_cost: ClassVar[int]

    def __init__(self, options: Any, weights: Weights, hardware: Hardware) -> None: ...

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix: ...


def load_part(part: Part, weights: Weights, hardware: Hardware) -> Kind:
    if part.kind not in KINDS:
        raise SetupError(f"the bundle has a part of the kind {part.kind}, which this fnd lacks: upgrade fnd")
    module, name = KINDS[part.kind].split(":")
    own = {key.partition(".")[2]: value for key, value in weights.items() if key.startswith(f"{part.name}.")}
    try:
        kind: type[Kind] = getattr(import_module(f"fnd.models.kinds.{module}"), name)
        return kind(msgspec.convert(part.options, kind.Options), own, hardware)
    except ModuleNotFoundError as error:
        raise SetupError(
            f"the bundle's {part.kind} needs {error.name}: install fnd's `train` extra"
        ) from None
    except (KeyError, msgspec.ValidationError) as error:
        raise SetupError(f"the bundle's part `{part.name}` is not whole ({error}): train it again") from None


def side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    if len(matrices) == 1:
        return matrices[0]
    if all(isinstance(each, np.ndarray) for each in matrices):
        return np.hstack(matrices)
    from scipy import sparse

    return sparse.hstack(list(map(sparse.csr_matrix, matrices)), format="csr")
