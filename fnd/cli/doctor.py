"""`fnd doctor`."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from fnd.monitoring.checks import Finding

Timeout = Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds that a check may take.")]
_START_UP_SECONDS = 30


def doctor(timeout: Timeout = 60) -> None:
    """Check settings, services, schema and bundle, and say what to mend."""
    from fnd.logs import configure_logs
    from fnd.monitoring.checks import Round
    from fnd.monitoring.doctor import check_settings, check_variables, library_checks

    configure_logs("error")
    valid, settings = check_settings()
    findings = [check_variables(os.environ), valid]
    if settings:
        # One at a time: threads that import the same packages can trip each other.
        for name, check in library_checks(settings).items():
            findings += Round({name: check}).findings(timeout)
        if settings.broker_url or settings.kafka_servers or settings.webhooks:
            findings += _ask_workers(timeout)
    report(findings)


def report(findings: Sequence[Finding]) -> None:
    """Ends the command with status 1 if anything is at fault."""
    from fnd.cli.output import print_json, printable

    for finding in findings:
        detail = printable(finding.detail.encode(errors="replace").decode())
        if sys.stdout.isatty():
            mark = typer.style("ok   ", "green") if finding.ok else typer.style("FAULT", "red", bold=True)
            typer.echo(f"{mark}  {finding.check:<9}  {detail}")
        else:
            print_json(finding._replace(detail=detail)._asdict())
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)


def _ask_workers(timeout: float) -> list[Finding]:
    """The library knows neither Celery nor Kafka, so `fnd-worker doctor` checks those."""
    import json
    import subprocess

    from fnd.monitoring.checks import Finding

    command = [sys.executable, "-P", "-m", "workers.main", "doctor", "--timeout", str(timeout)]
    try:
        lines = subprocess.run(command, capture_output=True, timeout=timeout + _START_UP_SECONDS).stdout
    except subprocess.TimeoutExpired:
        lines = b""
    findings = [Finding(**json.loads(line)) for line in lines.splitlines()]
    return findings or [
        Finding("workers", False, "Redis and Kafka were not checked: run `fnd-worker doctor`")
    ]
