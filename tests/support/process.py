"""The real program, in a process of its own."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import aiohttp
import psutil

from tests.fakes.discord.rest import TOKEN
from tests.support.waiting import wait_until

PIZZABOT = Path(sys.executable).with_name("pizzabot")
ADMIN_TOKEN = "admin-token-for-tests"
_LOOPBACK = Path(__file__).parents[1] / "fakes" / "discord" / "loopback"
_SETTINGS = ("PIZZABOT_", "DISCORD_", "TELEGRAM_", "SLACK_", "REDIS_URL", "DATABASE_URL")


def build_environment(directory, discord=None, **settings):
    """Return an environment without the developer's settings, which can reach only the fake platforms."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # recompiling every import would double each start-up
    env |= {"PIZZABOT_DATA_DIR": str(directory), "PIZZABOT_PORT": "0", "PIZZABOT_ADMIN_TOKEN": ADMIN_TOKEN}
    if discord:
        env |= {
            "DISCORD_TOKEN": TOKEN,
            "FAKE_DISCORD_ADDRESS": discord.address,
            "PYTHONPATH": os.pathsep.join([str(_LOOPBACK), *filter(None, [env.get("PYTHONPATH")])]),
        }
    assert discord or "DISCORD_TOKEN" not in settings
    for token, url in (("TELEGRAM_TOKEN", "TELEGRAM_API_URL"), ("SLACK_BOT_TOKEN", "SLACK_API_URL")):
        assert token not in settings or settings[f"PIZZABOT_{url}"].startswith("http://127.0.0.1:")
    return env | {name: str(value) for name, value in settings.items()}


def run_pizzabot(directory, *arguments, stdin="", discord=None, **settings):
    """Run a CLI command, with `directory` as its working directory and data directory."""
    command, env = [PIZZABOT, *map(str, arguments)], build_environment(directory, discord, **settings)
    return subprocess.run(
        command, input=stdin, env=env, cwd=directory, capture_output=True, encoding="utf-8", timeout=600
    )


class BotProcess:
    """`async with BotProcess(directory, discord, REDIS_URL=...) as bot`. `discord` is optional."""

    def __init__(self, directory, discord=None, **settings):
        self.directory, self.discord, self.settings = directory, discord, settings
        self.url = self.output = ""

    async def __aenter__(self):
        try:
            await self.start()
        except BaseException:
            await self.stop(signal.SIGKILL)
            raise
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def launch_process(self, *command):
        self.process = await asyncio.create_subprocess_exec(
            *(command or [PIZZABOT]),
            env=build_environment(self.directory, self.discord, **self.settings),
            cwd=self.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.output = ""
        self._reader_task = asyncio.create_task(self._read_output())

    async def start(self):
        identifies = self.discord.gateway.identifies if self.discord else 0
        await self.launch_process()
        self.url = (await self.wait_for_output(r"Web chat: (http://[^/\s]+)"))[1]
        if self.discord:
            await wait_until(
                lambda: self._assert_running() and self.discord.gateway.identifies > identifies, 120
            )

    async def call_api(self, path, **body):
        """A POST to its HTTP API, as the operator."""
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        async with aiohttp.request("POST", f"{self.url}/api/{path}", json=body, headers=headers) as response:
            return await response.json()

    async def fetch_page(self, path):
        async with aiohttp.request("GET", self.url + path) as response:
            return response.status, await response.text()

    def list_children(self):
        return psutil.Process(self.process.pid).children()

    async def wait_for_output(self, pattern):
        await wait_until(lambda: re.search(pattern, self.output) or not self._assert_running(), 300)
        return re.search(pattern, self.output)

    async def stop(self, signal_number=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(signal_number)
        async with asyncio.timeout(60):
            await self._reader_task
            return await self.process.wait()

    async def restart_process(self, signal_number=signal.SIGTERM):
        await self.stop(signal_number)
        await self.start()

    def _assert_running(self):
        assert not self._reader_task.done(), f"The bot exited:\n{self.output}"
        return True

    async def _read_output(self):
        async for line in self.process.stdout:
            self.output += line.decode()
