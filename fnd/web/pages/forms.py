"""What pages share in taking a form."""

from typing import Annotated

from pydantic import AfterValidator

from fnd.errors import ConflictError, ForbiddenError, InputError, InvalidPostError, TooManyError

# What a form shows in place, beside what was typed.
REFUSALS = (ConflictError, ForbiddenError, InputError, InvalidPostError, TooManyError)

# Browsers send each line break as two characters, and count it as one.
Lines = Annotated[str, AfterValidator(lambda typed: typed.replace("\r\n", "\n"))]
