"""/trending: the topics of a channel or of an uploaded file."""

from dataclasses import replace
from typing import Annotated

from handlers.commands.catchup.sources import (
    SINCE_OPTION,
    FileOption,
    TextColumnOption,
    create_cancel_command,
    create_file_source,
    fetch_channel_source,
    run_cancellable_job,
)
from handlers.commands.trending.cards import MAX_TOPICS_SHOWN, build_trending_card, render_topics_chart
from handlers.core.cards import Card, File
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from models.features import SENTIMENT
from nlp.discover.options import parse_stop_words
from nlp.discover.types import DiscoveryOptions
from services.jobs.discovery import DiscoveryRequest, run_discovery_job

DEFAULT_MESSAGES, MAX_MESSAGES = 300, 5000


@define_command(
    "trending",
    "See what this channel has been talking about",
    example="/trending since: yesterday",
    requires=Capability.HISTORY,
)
async def show_trending(
    context: Context,
    messages: Annotated[
        int | None,
        Option(
            f"How many recent messages to read (default {DEFAULT_MESSAGES})", minimum=20, maximum=MAX_MESSAGES
        ),
    ] = None,
    topics: Annotated[
        int | None, Option("How many topics (default: automatic)", minimum=2, maximum=50)
    ] = None,
    ignore: Annotated[str, Option("Words to leave out, such as the server's name")] = "",
    file: FileOption = None,
    text_column: TextColumnOption = None,
    since: Annotated[str, SINCE_OPTION] = "",
) -> Card:
    """Discover topics. With `since`, the default of `messages` is `MAX_MESSAGES`."""
    options = DiscoveryOptions(topics, stop_words=parse_stop_words(ignore))
    limit = messages or (MAX_MESSAGES if since else DEFAULT_MESSAGES)
    if file:
        source = await create_file_source(context, file, text_column, since)
    else:
        source = await fetch_channel_source(context, limit, since)
    request = DiscoveryRequest(
        source, options, (await context.services.models.get_model(SENTIMENT)).override_files
    )
    result = await run_cancellable_job(context, "trending", run_discovery_job, request, source.name)

    card = build_trending_card(source.name, result.discovery, result.examples, result.row_errors)
    if since and len(source.messages) == limit:
        card = replace(card, footer=f"{card.footer} The limit of {limit:,} messages was reached.")
    if file or len(result.discovery.topics) > MAX_TOPICS_SHOWN:
        card = replace(
            card, download=File("topics.html", result.report_html.encode(), "Every topic, with examples")
        )
    return replace(card, chart=await render_topics_chart(result.discovery))


COMMANDS = (show_trending, create_cancel_command("trending"))
