"""`fnd status`."""

from fnd.cli.operating import opened_database


def status() -> None:
    """Print the counts of pending posts, verdicts and dead letters, and the age of the backlog."""
    from fnd.cli.output import print_json
    from fnd.store.reading.status import read_status

    with opened_database() as database:
        print_json(read_status(database))
