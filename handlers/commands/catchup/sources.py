"""What /catchup, /trending and /mood share: their input documents, and running their job."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from common.dates import DateOrder
from common.ids import get_raw_id
from handlers.core.cards import Button, Card, CommandInvocation
from handlers.core.command import Command, Option, define_command
from handlers.core.context import Context, create_progress_callback
from handlers.core.messages import Message, Upload
from handlers.core.platform import Channel
from models.documents import DocumentSource
from nlp.catchup.since import parse_since
from nlp.text.document import Document
from services.jobs.protocol import Job, generate_job_id

SINCE_OPTION = Option('How far back to read: "3h", "yesterday", "monday"')
FileOption = Annotated[Upload | None, Option("Read this file instead of the chat", for_files=True)]
TextColumnOption = Annotated[str | None, Option("The file's column that holds the text", for_files=True)]

_USER_MENTION = re.compile(r"<@!?(\w{1,32})>")


async def create_source(context: Context, name: str) -> DocumentSource:
    """Return a source without documents, with the server's time zone and date order."""
    settings = await context.get_server_settings()
    return DocumentSource(
        name,
        settings.time_zone or "UTC",
        DateOrder.DAY_FIRST if settings.day_first else DateOrder.MONTH_FIRST,
    )


async def create_file_source(
    context: Context, file: Upload, text_column: str | None, since: str
) -> DocumentSource:
    """Return a source for an uploaded file, which the job parses."""
    source = await create_source(context, file.name)
    return replace(source, file_content=file.content, text_column=text_column, file_since=since)


async def fetch_channel_source(context: Context, limit: int, since: str) -> DocumentSource:
    """Return a source with the newest `limit` messages of the invoking channel, sent after `since`."""
    source = await create_source(context, context.channel.name)
    messages = await context.channel.fetch_history(limit, resolve_since(since, source))
    return replace(
        source, messages=convert_messages(context, [(context.channel, message) for message in messages])
    )


def resolve_since(since: str, source: DocumentSource) -> datetime | None:
    """Parse the `since` option in the time zone of `source`. Return None if it is blank."""
    now = datetime.now(UTC).astimezone(ZoneInfo(source.time_zone))
    return parse_since(since, now, source.date_order) if since.strip() else None


def convert_messages(context: Context, entries: Iterable[tuple[Channel, Message]]) -> list[Document]:
    """Convert messages to documents, with each user mention spelled as a display name."""
    entries = list(entries)
    names = {get_raw_id(message.author_id): message.author_name for _, message in entries}
    names[get_raw_id(context.user.id)] = "you"
    return [_convert_message(context, channel, message, names) for channel, message in entries]


async def run_cancellable_job[Request, Result](
    context: Context, command_name: str, job: Job[Request, Result], request: Request, source_name: str
) -> Result:
    """Run `job` with a progress card and a Cancel button, one at a time per user and `command_name`."""
    job_id = generate_job_id()
    cancel = Button("Cancel", CommandInvocation(f"{command_name}.cancel", {"job_id": job_id}), tone="bad")
    return await context.services.jobs.run_job(
        job,
        request,
        create_progress_callback(context, f"Reading {source_name}", [cancel]),
        job_id=job_id,
        exclusive=f"Your /{command_name}",
        owner_id=context.user.id,
    )


def create_cancel_command(command_name: str) -> Command:
    """Return the action of the Cancel button. Only the invoking user receives the random `job_id`."""

    async def cancel_job(context: Context, job_id: str) -> Card:
        return Card(
            "Cancelled" if await context.services.jobs.cancel_job(job_id) else "That has already finished"
        )

    return define_command(f"{command_name}.cancel")(cancel_job)


def _convert_message(
    context: Context, channel: Channel, message: Message, names: Mapping[str, str]
) -> Document:
    # A thread is one conversation, unless the command was invoked inside it.
    is_invoking_thread = channel.id == context.channel.id != channel.parent_channel_id
    thread_id = message.thread_root.message_id if message.thread_root else message.title and message.id
    is_own_page = context.is_single_user and message.author_id == context.user.id
    text = f"{message.title}\n{message.text}" if message.title else message.text
    return Document(
        _USER_MENTION.sub(lambda match: f"@{names.get(match[1]) or 'someone'}", text),
        id=message.id,
        reply_to=message.reply_to or ("" if is_invoking_thread else thread_id),
        sent_at=message.sent_at.timestamp(),
        link=message.link,
        channel=channel.name,
        author=None if is_own_page else message.author_id,  # A user's own mood is not withheld from them.
        author_name="You" if is_own_page else message.author_name or "Someone",
        mentions=tuple(sorted(message.mentioned_user_ids)),
        mentions_everyone=message.mentions_everyone,
        reaction_count=message.reaction_count,
        is_automated=message.from_bot,
    )
