"""A new bundle's folder: whole, or not there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import msgspec
from msgspec import Struct

from fnd.errors import InputError
from fnd.models.bundle import MANIFEST, Bundle

RUN = "training.json"


class Run(Struct):
    """How a bundle came about. It decides no verdict, so it is no part of the id."""

    training_seconds: float
    seed: int = 0
    options: dict[str, str] = {}


def check_writable(folder: Path) -> None:
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None


@contextmanager
def reserved(folder: Path) -> Iterator[None]:
    """Fails before the work if the folder will not do, and takes back a new one if the work fails."""
    new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    _check_empty(folder)
    check_writable(folder)
    try:
        yield
    except BaseException:
        if new:
            with suppress(OSError):  # what someone else has put there stays
                folder.rmdir()
        raise


def save_whole(bundle: Bundle, folder: Path, model_card: str, run: Run) -> None:
    """Files are moved in, since the folder may be a mount. Without the last, the manifest, nothing loads."""
    _check_empty(folder)
    with TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        staging = Path(name)
        bundle.save(staging, model_card)
        (staging / RUN).write_bytes(msgspec.json.encode(run) + b"\n")
        files = sorted(staging.iterdir(), key=lambda file: file.name == MANIFEST)
        try:
            for file in files:
                file.rename(folder / file.name)
        except BaseException:
            for file in files:
                (folder / file.name).unlink(missing_ok=True)
            raise


def training_seconds(folder: Path) -> float | None:
    """None for a bundle that came without its run."""
    try:
        return msgspec.json.decode((folder / RUN).read_bytes(), type=Run).training_seconds
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise InputError(f"{folder / RUN} is damaged ({error}); the bundle works without it") from None


def _check_empty(folder: Path) -> None:
    if any(folder.iterdir()):
        raise InputError(
            f"{folder} is not empty, and stored verdicts may need the bundle in it; name a new folder"
        )
