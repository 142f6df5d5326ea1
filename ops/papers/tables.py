"""The figures as Markdown."""

from collections.abc import Iterable, Mapping, Sequence

from ops.papers.rows import Row
from ops.papers.running import Figures

_COLUMNS = ("recipe", "set", "train / test", "accuracy (95%)", "macro-F1", "AUC", "minutes", "paper")


def results_table(results: Sequence[tuple[Row, Figures]]) -> str:
    return _table(_COLUMNS, (_cells(row, figures) for row, figures in results))


def transfer_table(results: Mapping[str, Mapping[str, Figures]]) -> str:
    rows = (
        [name, *(f"{each['accuracy']:.2f} / {each['auc']:.2f}" for each in tested.values())]
        for name, tested in results.items()
    )
    return _table(["trained on", *results], rows)


def _cells(row: Row, figures: Figures) -> list[str]:
    low, high = figures["intervals"]["accuracy"]
    tested = figures["posts"] - figures["not_assessed"]
    return [
        f"`{row.recipe}` {row.variant}".strip(),
        row.data,
        f"{figures['trained_on']:,}{'*' * bool(row.train)} / {tested:,}{'*' * bool(row.test)}",
        f"{figures['accuracy']:.3f} ({low:.3f}–{high:.3f})",
        f"{figures['macro_f1']:.3f}",
        f"{figures['auc']:.3f}",
        f"{figures['seconds'] / 60:.1f}",
        row.paper,
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])
