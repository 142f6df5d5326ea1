"""SAFE's performance-efficiency index."""

_SECONDS_A_MEGABYTE = 0.1


def pei(accuracy: float, train_seconds: float, inference_seconds: float, megabytes: float) -> float:
    """Accuracy for each unit of cost. `inference_seconds` is for one post."""
    return accuracy / (train_seconds + inference_seconds + _SECONDS_A_MEGABYTE * megabytes)
