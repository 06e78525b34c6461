"""Interpreter settings for a server that must respond quickly while models run in its threads.

`python -m bench.adapters.ablation` measures the effect of each.
"""

import asyncio
import ctypes
import os
import platform
import signal
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Any

WORKER_NICENESS = 5
MAX_LOOP_LAG_SECONDS, MAX_IDLE_WAIT_SECONDS = 0.05, 2.0
_ITERATIONS_PER_READ = 4  # event-loop iterations between reading a socket and running its commands
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def run_server(main: Coroutine[Any, Any, None]) -> None:
    """Apply the process-wide settings and run `main`."""
    configure_allocator()
    asyncio.run(main, loop_factory=get_loop_factory())


def configure_allocator() -> None:
    """By default glibc keeps one arena per thread, and retains the large blocks that model loading frees."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 512 << 10)
        libc.mallopt(_M_ARENA_MAX, 1)


def get_loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    """Return uvloop's factory, or None for the standard event loop on Windows."""
    if sys.platform == "win32":
        return None
    import uvloop  # not installed on Windows

    return uvloop.new_event_loop


def lower_thread_priority() -> None:
    """Give the event loop priority over the calling thread."""
    if sys.platform == "linux":  # elsewhere a nice value applies to the whole process
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(os.nice(0), WORKER_NICENESS))


async def wait_until_loop_idle() -> None:
    """Wait up to `MAX_IDLE_WAIT_SECONDS` while the event loop lags by `MAX_LOOP_LAG_SECONDS` or more."""
    deadline = time.monotonic() + MAX_IDLE_WAIT_SECONDS
    while (start_time := time.monotonic()) < deadline:
        for _ in range(_ITERATIONS_PER_READ):
            await asyncio.sleep(0)
        if time.monotonic() - start_time < MAX_LOOP_LAG_SECONDS:
            return


def install_stop_signals() -> asyncio.Event:
    """Return an event that SIGINT and SIGTERM set instead of terminating the process."""
    stop_event, loop = asyncio.Event(), asyncio.get_running_loop()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        # `loop.add_signal_handler` is unavailable on Windows.
        signal.signal(signal_number, lambda *_: loop.call_soon_threadsafe(stop_event.set))
    return stop_event
