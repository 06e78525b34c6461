"""The process that runs one job. It reads the request from stdin, and writes JSON events to stdout."""

import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from common.errors import UserError
from services.jobs.protocol import create_codecs
from services.jobs.registry import JOBS
from services.observability.logs import configure_logging

HEARTBEAT_INTERVAL_SECONDS = 0.5
NICENESS = 10


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent also receives Ctrl-C, and kills the child
    if sys.platform != "win32":
        os.nice(NICENESS)
    configure_logging("WARNING")
    event_stream, sys.stdout = sys.stdout, sys.stderr
    stream_lock = threading.Lock()

    def send_event(*event: object) -> None:
        with stream_lock:
            try:
                print(json.dumps(event), file=event_stream, flush=True)
            except OSError:  # the parent has exited
                os._exit(1)

    encoded_request = sys.stdin.buffer.readline()
    threading.Thread(target=_send_heartbeats, args=(send_event,), daemon=True).start()
    job = JOBS[sys.argv[1]]
    request_codec, result_codec = create_codecs(job)
    try:
        request = request_codec.decode_value(encoded_request)
        result = job(request, lambda fraction, step: send_event("progress", float(fraction), step))
        send_event("result", result_codec.encode_value(result))
    except UserError as error:
        send_event("error", str(error))
    except Exception:
        logging.exception("The job %s failed", sys.argv[1])


def _send_heartbeats(send_event: Callable[[str], None]) -> None:
    """Detect the parent's exit by a failing write.

    A thread blocked on reading standard input would deadlock the import of NumPy and SciPy on Windows.
    """
    while True:
        time.sleep(HEARTBEAT_INTERVAL_SECONDS)
        send_event("heartbeat")


if __name__ == "__main__":
    main()
