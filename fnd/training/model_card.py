"""The model card that goes into a bundle."""

from fnd.models.bundle import Bundle
from fnd.training.metrics import metrics
from fnd.training.train import Trained


def model_card(trained: Trained, data: str) -> str:
    """`data` says, in Markdown, what the bundle was trained on."""
    manifest = trained.bundle.manifest
    encoder = manifest.encoder
    depth = f", first {encoder.layers} layers" if encoder.layers else ""
    figures = metrics(trained.valid.fake, trained.risks, trained.risks > manifest.threshold)
    table = "\n".join(f"| {name} | {value} |" for name, value in figures.items())
    notes = "\n\n".join([data.strip(), *trained.notes])
    return f"""# {trained.bundle.id}

| part | value |
|---|---|
{_classifier(trained.bundle)}
| encoder | {encoder.name}{depth} |
| features | {", ".join(manifest.features)} |
| languages | {", ".join(manifest.languages)} |
| flags a risk over | {manifest.threshold:.3f} |

## Limits

The classifier reads wording, not facts. It learns the topics and habits of its training sources, and does
much worse on others. Risk is calibrated on the validation posts' mix of fake and real: use it to rank, and
do not present it as the chance that a post is false.

## Data

{notes}

## On the validation posts

The calibration and the threshold were set on these {len(trained.risks):,} posts, so the figures flatter it.

| figure | value |
|---|---|
{table}
"""


def _classifier(bundle: Bundle) -> str:
    if parts := bundle.manifest.parts:
        return "\n".join(
            f"| {part.name} | {part.kind}{' over ' if part.inputs else ''}{', '.join(part.inputs)} |"
            for part in parts
        )
    return (
        "| classifier | logistic regression over hashed word and letter n-grams, "
        "the embedding and the features |\n"
        f"| topics with weights of their own | {len(bundle.weights['topics'])} |"
    )
