"""`pizzabot doctor`, `invite` and `worker`."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

import typer
from rich.text import Text

from common.errors import UserError
from handlers.adapters.cli.console import stdout_console
from handlers.adapters.cli.options import HOSTING_PANEL
from handlers.adapters.cli.render import strip_control_characters
from handlers.core.adapter import AdapterFactory
from services.observability.logs import configure_logging
from services.runtime import install_stop_signals
from services.settings import read_settings

_STATE_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}

app = typer.Typer()


@app.command("doctor", rich_help_panel=HOSTING_PANEL)
def run_doctor(context: typer.Context) -> None:
    """Check tokens, permissions, Redis, the database and the models. Exits with 1 on a problem."""
    if asyncio.run(_print_diagnostics(context.obj)):
        raise typer.Exit(1)


@app.command("invite", rich_help_panel=HOSTING_PANEL)
def print_invite(
    context: typer.Context,
    platform: Annotated[str, typer.Argument(help="The platform to install the bot on.")] = "discord",
    application_id: Annotated[int | None, typer.Option(help="Needed only without DISCORD_TOKEN.")] = None,
) -> None:
    """Print the link or manifest that installs the bot, with the minimum permissions."""
    factories = {factory.platform: factory for factory in context.obj if not factory.is_required}
    if platform.lower() not in factories:
        raise UserError(f"Unknown platform {platform!r}: expected {' or '.join(factories)}.")
    print(asyncio.run(factories[platform.lower()].build_invite(application_id)))


@app.command("worker", rich_help_panel=HOSTING_PANEL)
def run_worker() -> None:
    """Run jobs, such as retrains and topic discovery, for bots that have PIZZABOT_USE_WORKERS set."""
    settings = read_settings()
    if settings.redis_url is None:
        raise UserError("A worker takes its jobs from Redis. Set REDIS_URL.")
    configure_logging(settings.log_level)
    asyncio.run(_serve_jobs(settings.redis_url.get_secret_value()))


async def _print_diagnostics(factories: Sequence[AdapterFactory]) -> int:
    """Print each result as it arrives, and return the number of problems."""
    from services.observability.diagnostics import run_diagnostics  # start-up boundary: Redis and SQLAlchemy

    problem_count = 0
    for results in (*(factory.run_diagnostics() for factory in factories), run_diagnostics(read_settings())):
        async for result in results:
            state, subject = (
                (f"{result.state:<8}", _STATE_STYLES[result.state]),
                (f"{result.subject:<17}", "bold"),
            )
            stdout_console.print(
                Text.assemble(state, subject, strip_control_characters(result.detail)), soft_wrap=True
            )
            problem_count += result.state == "problem"
    return problem_count


async def _serve_jobs(redis_url: str) -> None:
    from services.jobs.queue import JobQueue  # start-up boundary: taskiq

    queue, stop_event = JobQueue(redis_url), install_stop_signals()
    print("Worker: waiting for jobs", flush=True)
    try:
        await queue.serve_jobs(stop_event)
    finally:
        await queue.close()
