"""Failures, by what the caller should do about them."""


class FndError(Exception):
    """A failure whose message is written for the user."""


class InvalidPostError(FndError):
    """One record is not a valid post: reject it and go on."""


class InputError(FndError):
    """A whole file or argument cannot be used."""


class SetupError(FndError):
    """A setting, bundle, model or schema is at fault: halt, since no post is to blame."""


class UnavailableError(FndError):
    """The database or a broker cannot be reached: try again later, since nothing else is at fault."""


class NotFoundError(FndError):
    """The post, case, decision or user that was asked for does not exist."""


class ConflictError(FndError):
    """What was asked no longer fits the record, such as deciding a case that has been decided."""


class ForbiddenError(FndError):
    """This user may not do that."""


class TooManyError(FndError):
    """A limit has been reached that time will lift."""

    def __init__(self, message: str, retry_seconds: int) -> None:
        super().__init__(message)
        self.retry_seconds = retry_seconds
