"""The `fnd-worker` command: the processes of the distributed mode."""

from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.doctor import Timeout, report
from fnd.cli.running import run
from fnd.errors import FndError, SetupError

if TYPE_CHECKING:
    from fnd.settings import Settings

app = typer.Typer(help="Run one process of the distributed mode.", no_args_is_help=True, add_completion=False)


@app.command()
def ingest() -> None:
    """Store the posts topic's messages in the inbox."""
    from workers import ingest

    ingest.serve(_start("ingest", "kafka_servers"))


@app.command()
def dispatch() -> None:
    """Lease batches from the inbox and send each down a Celery chain."""
    from workers import dispatch

    dispatch.serve(_start("dispatch", "broker_url"))


@app.command("run")
def run_stages(
    stages: Annotated[
        str | None, typer.Option(help="Some of features,embed,classify,explain.", show_default="all")
    ] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, help="Processes, each with its own model.", show_default="one a core, up to 4"),
    ] = None,
) -> None:
    """Work on the stages' queues."""
    from workers import pool

    chosen = pool.parse_stages(stages)
    pool.serve(_start("run", "broker_url"), chosen, concurrency)


@app.command()
def relay() -> None:
    """Publish events to Kafka and webhooks, seal the audit chain, and apply retention."""
    from workers import relay

    relay.serve(_start("relay"))


@app.command()
def doctor(timeout: Timeout = 60) -> None:
    """Check Redis and Kafka. `fnd doctor` runs this, and checks the rest."""
    from fnd.logs import configure_logs
    from fnd.monitoring.checks import Round
    from fnd.settings import load_settings
    from workers.checks import doctor_checks

    configure_logs("error")
    report(Round(doctor_checks(load_settings())).findings(timeout))


def _start(process: str, required: str | None = None) -> Settings:
    """What every process does first: its settings, its logs and its HTTP port."""
    import structlog

    from fnd.logs import configure_logs, log_what_python_prints
    from fnd.settings import load_settings
    from workers.checks import readiness_checks, require_postgres
    from workers.health import HEALTH
    from workers.monitor import start_monitor

    settings = load_settings()
    require_postgres(settings)
    if required and getattr(settings, required) is None:
        raise SetupError(f"this process needs FND_{required.upper()}")
    configure_logs(settings.log_level)
    log_what_python_prints()
    structlog.contextvars.bind_contextvars(process=process)
    HEALTH.services = readiness_checks(settings, process)
    start_monitor(settings, process, HEALTH)
    return settings


def _run_app() -> None:
    try:
        app()
    except FndError, OSError:
        raise
    except Exception as error:
        import structlog

        # Neither its message nor a traceback is shown: they may quote a post.
        structlog.get_logger("workers").error("crashed", exc_info=error)
        raise SystemExit(1) from None


def main() -> None:
    run(_run_app)


if __name__ == "__main__":
    main()
