"""`fnd report`."""

from fnd.cli.days import FirstDay, LastDay
from fnd.cli.operating import opened_database


def report(first: FirstDay = None, last: LastDay = None) -> None:
    """Print a period's actions, share automated, appeals, reversal rate and handling time."""
    from fnd.cli.output import print_json
    from fnd.review.audit import period_report

    with opened_database() as database:
        print_json(period_report.report(database, first, last))
