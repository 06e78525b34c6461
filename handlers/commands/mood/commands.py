"""/mood: the aggregate sentiment of a channel or of an uploaded file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Annotated
from zoneinfo import ZoneInfo

from handlers.commands.catchup.cards import format_row_errors
from handlers.commands.catchup.sources import (
    SINCE_OPTION,
    FileOption,
    TextColumnOption,
    create_cancel_command,
    create_file_source,
    fetch_channel_source,
    run_cancellable_job,
)
from handlers.commands.mood.cards import build_mood_card, render_mood_chart
from handlers.core.cards import Card
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from models.features import SENTIMENT
from nlp.text.document import Document
from services.jobs.mood import MoodRequest, run_mood_job

DEFAULT_MESSAGES, MAX_MESSAGES = 100, 1000
MAX_TOTAL_CHARACTERS = 300_000  # Bounds inference time per command.


@define_command(
    "mood",
    "Read the mood of this channel's recent messages",
    example="/mood since: yesterday",
    requires=Capability.HISTORY,
)
async def show_mood(
    context: Context,
    messages: Annotated[
        int | None,
        Option(
            f"How many recent messages to read (default {DEFAULT_MESSAGES})", minimum=20, maximum=MAX_MESSAGES
        ),
    ] = None,
    since: Annotated[str, SINCE_OPTION] = "",
    file: FileOption = None,
    text_column: TextColumnOption = None,
) -> Card:
    """Aggregate the sentiment of people's messages. With `since`, `messages` defaults to `MAX_MESSAGES`."""
    notes = []
    if file:
        source = await create_file_source(context, file, text_column, since)
    else:
        limit = messages or (MAX_MESSAGES if since else DEFAULT_MESSAGES)
        source = await fetch_channel_source(context, limit, since)
        if since and len(source.messages) == limit:
            notes.append(f"The limit of {limit:,} messages was reached.")
        candidates = [message for message in source.messages if not message.is_automated]
        source = replace(source, messages=_select_newest_messages(candidates))
        if count := len(candidates) - len(source.messages):
            notes.append(
                f"Left out the oldest {count:,}, over the limit of {MAX_TOTAL_CHARACTERS:,} characters."
            )
    request = MoodRequest(source, (await context.services.models.get_model(SENTIMENT)).override_files)
    result = await run_cancellable_job(context, "mood", run_mood_job, request, source.name)
    chart = await render_mood_chart(result.chat_mood.mood, ZoneInfo(source.time_zone))
    return build_mood_card(
        result.chat_mood, source.name, chart, [*notes, *format_row_errors(result.row_errors)]
    )


def _select_newest_messages(messages: Sequence[Document]) -> Sequence[Document]:
    """Return the longest suffix of `messages` within `MAX_TOTAL_CHARACTERS`."""
    totals = accumulate(len(message.text) for message in reversed(messages))
    return messages[sum(total > MAX_TOTAL_CHARACTERS for total in totals) :]


COMMANDS = (show_mood, create_cancel_command("mood"))
