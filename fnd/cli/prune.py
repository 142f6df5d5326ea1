"""`fnd prune`."""

from collections import Counter

from fnd.errors import SetupError


def prune() -> None:
    """Delete the text of posts older than FND_RETENTION_DAYS, sparing what is still needed."""
    from fnd.cli.output import print_json
    from fnd.settings import load_settings
    from fnd.store.audit import chain
    from fnd.store.forgetting import retention
    from fnd.store.schema import open_database

    settings = load_settings()
    if settings.retention_days is None:
        raise SetupError("retention is off: set FND_RETENTION_DAYS to how long posts are kept")
    totals = Counter(retention.Pruned()._asdict())
    with open_database(settings) as database:
        for step in retention.prune(database, settings.retention_days, settings.appeal_days):
            totals.update(step._asdict())
        chain.seal(database)
    print_json(dict(totals))
