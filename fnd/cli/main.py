"""The `fnd` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import typer

from fnd.cli import (
    audit,
    check,
    claims,
    compare,
    db,
    dead_letters,
    demo,
    doctor,
    enforcement,
    erase,
    features,
    models,
    prune,
    receivers,
    replay,
    report,
    serve,
    show,
    sources,
    status,
    submit,
    train,
    users,
)
from fnd.cli.running import run

app = typer.Typer(
    help="Assess posts for misinformation and keep the record.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"max_content_width": 120},
    rich_markup_mode=None,  # drawing boxes would double the time that help takes
)
app.command()(check.check)
app.command()(submit.submit)
app.command()(show.show)
app.command()(replay.replay)
app.command()(prune.prune)
app.command()(erase.erase)
app.command()(report.report)
app.command()(status.status)
app.command()(doctor.doctor)
app.command()(train.train)
app.command()(train.evaluate)
app.command()(compare.compare)
app.command()(serve.serve)
app.command()(demo.demo)
app.add_typer(users.app, name="users")
app.add_typer(claims.app, name="claims")
app.add_typer(enforcement.app, name="enforcement")
app.add_typer(sources.app, name="sources")
app.add_typer(features.app, name="features")
app.add_typer(models.app, name="models")
app.add_typer(audit.app, name="audit")
app.add_typer(receivers.app, name="receivers")
app.add_typer(dead_letters.app, name="dead-letters")
app.add_typer(db.app, name="db")


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
