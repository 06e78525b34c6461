"""One bot process that is connected to the fakes of all chat platforms at once."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from tests.fakes.discord.server import FakeDiscordServer
from tests.fakes.slack.api import OPERATOR_ID as SLACK_OPERATOR_ID
from tests.fakes.slack.server import FakeSlackServer
from tests.fakes.telegram.server import OPERATOR_ID, FakeTelegramServer
from tests.support.process import BotProcess
from tests.support.waiting import wait_until

_EVENT_DAY = datetime.now(UTC) + timedelta(days=2)
ANNOUNCEMENT = f"Free waffles for everyone on {_EVENT_DAY:%B} {_EVENT_DAY.day} at 5pm UTC in Room 181"
CHATTER = [
    f"{opinion} {subject}"
    for subject in (
        "the chemistry exam",
        "the football match",
        "the new pizza restaurant",
        "the guitar concert",
    )
    for opinion in (
        "I really loved",
        "I hated",
        "We should discuss",
        "Nobody enjoyed",
        "So excited about",
        "Tell me about",
    )
]


async def wait_until_ready(bot):
    """Wait until `/readyz` passes."""

    async def is_ready():
        assert " ERROR " not in bot.output, bot.output
        return (await bot.fetch_page("/readyz"))[0] == 200

    await wait_until(is_ready, 60)


@asynccontextmanager
async def run_multiplatform_bot(directory):
    """Yield a bot with the attributes `discord`, `telegram` and `slack`. Its rate limits are lifted."""
    async with FakeDiscordServer() as discord, FakeTelegramServer() as telegram, FakeSlackServer() as slack:
        settings = (
            telegram.get_settings()
            | slack.get_settings()
            | {
                "PIZZABOT_OPERATOR_IDS": f"telegram:{OPERATOR_ID} slack:{SLACK_OPERATOR_ID}",
                "PIZZABOT_SLACK_RATE_FACTOR": 1000,
                "PIZZABOT_TELEGRAM_RATE_FACTOR": 1000,
            }
        )
        async with BotProcess(directory, discord, **settings) as bot:
            bot.telegram, bot.slack = telegram, slack
            await wait_until_ready(bot)
            yield bot
