"""A plain aiogram or slack-sdk bot, whose sentiment command replies with a fixed string."""

import asyncio
import os
import sys
from typing import Any


async def run_telegram_bot() -> None:
    from aiogram import Bot, Dispatcher, types
    from aiogram.client.session.aiohttp import AiohttpSession
    from aiogram.client.telegram import TelegramAPIServer
    from aiogram.filters import Command

    dispatcher = Dispatcher()

    @dispatcher.message(Command("sentiment"))
    async def handle_command(message: types.Message) -> None:
        await message.answer("POSITIVE")

    server = TelegramAPIServer.from_base(os.environ["PIZZABOT_TELEGRAM_API_URL"])
    await dispatcher.start_polling(Bot(os.environ["TELEGRAM_TOKEN"], AiohttpSession(api=server)))


async def run_slack_bot() -> None:
    import aiohttp
    from slack_sdk.socket_mode.aiohttp import SocketModeClient
    from slack_sdk.web.async_client import AsyncWebClient
    from slack_sdk.webhook.async_client import AsyncWebhookClient

    async def handle_command(client: Any, request: Any) -> None:
        await client.send_socket_mode_response({"envelope_id": request.envelope_id})
        blocks = [{"type": "section", "text": {"type": "plain_text", "text": "POSITIVE"}}]
        await AsyncWebhookClient(request.payload["response_url"], session=session).send(
            text="POSITIVE", blocks=blocks
        )

    async with aiohttp.ClientSession() as session:
        web_client = AsyncWebClient(os.environ["SLACK_BOT_TOKEN"], os.environ["PIZZABOT_SLACK_API_URL"])
        client = SocketModeClient(os.environ["SLACK_APP_TOKEN"], web_client=web_client)
        client.socket_mode_request_listeners.append(handle_command)
        await client.connect()
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(run_telegram_bot() if sys.argv[1] == "telegram" else run_slack_bot())
