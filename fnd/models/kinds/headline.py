"""A transformer that reads a post's title alone, where it has one."""

from collections.abc import Sequence

from fnd.models.kinds.transformer import Transformer
from fnd.models.parts import Matrix, Rows
from fnd.models.words import headline_of


class HeadlineTransformer(Transformer):
    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        return super().__call__(Rows(rows.posts, list(map(headline_of, rows.analyses))), inputs)
