"""A plain discord.py bot. Its /sentiment runs DistilBERT in a thread, or else replies with a fixed string."""

import asyncio
import os
import sys
from collections.abc import Callable
from typing import Any

import discord


def run_peer(classify: Callable[[str], Any] | None) -> None:
    client = discord.Client(intents=discord.Intents(guilds=True))
    tree = discord.app_commands.CommandTree(client)

    @tree.command(name="sentiment")
    async def answer_sentiment(interaction: discord.Interaction, text: str) -> None:
        answer = (await asyncio.to_thread(classify, text))[0]["label"] if classify else "POSITIVE"
        await interaction.response.send_message(answer, ephemeral=True)

    async def start() -> None:
        await client.login(os.environ["DISCORD_TOKEN"])
        await tree.sync()
        await client.connect()

    asyncio.run(start())


if __name__ == "__main__":
    assert os.environ["FAKE_DISCORD_ADDRESS"], "must run against the fake server"
    if sys.argv[1] == "distilbert":
        from transformers import pipeline

        run_peer(
            pipeline(
                "sentiment-analysis",
                "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
                device="cpu",
            )
        )
    else:
        run_peer(None)
