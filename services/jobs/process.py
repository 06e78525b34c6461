"""Runs one job in a child process."""

import asyncio
import json
import os
import sys
from contextlib import suppress

from common.errors import UserError
from services.jobs.protocol import ProgressCallback

_MAX_EVENT_BYTES = 256 << 20
_SINGLE_THREAD_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


async def run_in_child(job_name: str, encoded_request: str, report_progress: ProgressCallback) -> str:
    """Return the encoded result. Cancellation kills the child."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "services.jobs.child", job_name),  # -P: ignore the working directory
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | _SINGLE_THREAD_ENVIRONMENT,
        limit=_MAX_EVENT_BYTES,
    )
    assert child.stdin
    assert child.stdout
    try:
        child.stdin.write(encoded_request.encode() + b"\n")
        while (line := await child.stdout.readline()).endswith(b"\n"):
            match json.loads(line):
                case ["progress", fraction, step]:
                    report_progress(fraction, step)
                case ["result", str(result)]:
                    return result
                case ["error", message]:
                    raise UserError(message)
        raise UserError("The job stopped before it finished, and changed nothing. Try again.")
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.communicate()
