"""The entry point: reads the settings, builds the services and runs the list of adapters."""

from handlers.adapters.cli.app import run_cli
from handlers.adapters.discord.factory import DiscordFactory
from handlers.adapters.slack.factory import SlackFactory
from handlers.adapters.telegram.factory import TelegramFactory
from handlers.adapters.web.factory import WebFactory
from handlers.core.adapter import AdapterFactory
from services.observability.logs import configure_logging
from services.runtime import install_stop_signals, run_server
from services.settings import read_settings

ADAPTERS: tuple[AdapterFactory, ...] = (
    WebFactory(),
    DiscordFactory(),
    TelegramFactory(),
    SlackFactory(),
)


def main() -> None:
    run_cli(ADAPTERS, serve=lambda: run_server(_serve_adapters()))


async def _serve_adapters() -> None:
    # Start-up boundary: a CLI command needs none of these.
    from handlers.commands.registry import REGISTRY
    from handlers.core.lifecycle import run_adapters
    from handlers.core.runtime import Runtime
    from services.container import open_services

    settings = read_settings()
    configure_logging(settings.log_level)
    async with open_services(settings) as services:
        await services.models.preload_models()
        await run_adapters(Runtime(services, REGISTRY), ADAPTERS, install_stop_signals())


if __name__ == "__main__":
    main()
