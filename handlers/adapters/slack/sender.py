"""Posts rendered messages with their charts and downloads."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from common.errors import UserError
from handlers.adapters.slack.api import Payload, RejectedError, SlackApi
from handlers.adapters.slack.blocks import RenderedMessage

CHART_DELAYS_SECONDS = (1.0, 2.0)  # Slack rejects an image block until it has processed the upload
LITERAL_TEXT = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


async def send_with_charts[Result](
    api: SlackApi, message: RenderedMessage, send: Callable[[Payload], Awaitable[Result]]
) -> Result:
    """Upload the charts and call `send`. If they are not accepted, the message is sent without them."""
    file_ids: list[str] = []
    with suppress(UserError):
        file_ids = [await api.upload_file(chart) for chart in message.charts]
    for delay in CHART_DELAYS_SECONDS if file_ids else ():
        await asyncio.sleep(delay)
        try:
            return await send(message.to_payload(file_ids))
        except RejectedError as error:
            if error.code != "invalid_blocks":
                raise
    return await send(message.to_payload())


async def post_message(
    api: SlackApi, channel_id: str, message: RenderedMessage, thread_ts: str | None = None
) -> str:
    """Post `message` for everyone in the conversation, and return its `ts`. Raises `UserError`."""
    response = await send_with_charts(
        api,
        message,
        lambda payload: api.call_method(
            "chat.postMessage", channel=channel_id, thread_ts=thread_ts, **payload, **LITERAL_TEXT
        ),
    )
    with suppress(UserError):  # raising would make the caller post the message again
        for file in message.downloads:
            await api.upload_file(file, channel_id, thread_ts)
    return str(response["ts"])


async def open_direct_channel(api: SlackApi, user_id: str) -> str:
    """Return the id of the bot's direct conversation with the user. Raises `UserError`."""
    return str((await api.call_method("conversations.open", users=user_id))["channel"]["id"])
