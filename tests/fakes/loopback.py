"""What the Telegram and Slack fakes share: the HTTP server, failure injection and waiting for output."""

import asyncio
from collections import defaultdict, deque

from aiohttp import web

TIMEOUT_SECONDS = 120  # spent only by a test that fails


class LoopbackServer:
    """Subclasses add routes to `app`, and call `record_output` for everything that a user would see."""

    def __init__(self):
        self.app = web.Application(client_max_size=25 << 20)
        self.url = ""
        self.requests, self.outputs, self.violations = [], [], []  # a request is (method, parameters)
        self._failures = defaultdict(deque)
        self._change_event = asyncio.Event()

    async def __aenter__(self):
        self._runner = web.AppRunner(
            self.app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def set_environment(self, monkeypatch):
        """Point an adapter in this process at the fake, with the subclass's `get_settings`."""
        for name, value in self.get_settings().items():
            monkeypatch.setenv(name, value)

    def inject_failure(self, method, response, count=1):
        """Answer the next `count` calls of `method` with `response`, a function that builds it."""
        self._failures[method].extend([response] * count)

    def pop_failure(self, method):
        return self._failures[method].popleft()() if self._failures[method] else None

    def list_violations(self):
        """Return the requests since the last call that the platform would have rejected as malformed."""
        violations, self.violations = self.violations, []
        return violations

    def list_requests(self, method):
        return [parameters for name, parameters in self.requests if name == method]

    def record_output(self, output):
        self.outputs.append(output)
        self.notify_waiters()

    def notify_waiters(self):
        self._change_event.set()
        self._change_event = asyncio.Event()

    async def wait_for_state(self, get_value, timeout_seconds=TIMEOUT_SECONDS):
        """Return the first true result of `get_value()`, checking after each `notify_waiters`."""
        async with asyncio.timeout(timeout_seconds):
            while not (value := get_value()):
                await self._change_event.wait()
        return value

    async def wait_for_output(self, predicate, start_index=0):
        """Return the first output from `start_index` on that satisfies `predicate`."""
        return await self.wait_for_state(lambda: next(filter(predicate, self.outputs[start_index:]), None))
