import asyncio
import inspect


async def wait_until(check, timeout_seconds=30):
    """The first true value of `check()`, which may be async."""
    async with asyncio.timeout(timeout_seconds):
        while True:
            value = check()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.02)
