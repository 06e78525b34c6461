"""Logging that never contains message text, a token or a password."""

import logging
import traceback
from typing import Any, override

_PROJECT_LOGGERS = ("bot", "handlers", "services", "models", "nlp", "common")


class _RedactingFormatter(logging.Formatter):
    @override
    def formatException(self, ei: Any) -> str:
        """Format the traceback and the type of each exception, but not its message, which may quote input."""
        error: BaseException | None = ei[1]
        sections = []
        while error is not None:
            sections.append("".join(traceback.format_tb(error.__traceback__)) + type(error).__qualname__)
            error = error.__cause__
        return "\ncaused by:\n".join(sections)


def configure_logging(level: str) -> None:
    """Log to standard error: the project's loggers at `level`, and libraries at WARNING."""
    handler = logging.StreamHandler()
    handler.setFormatter(
        _RedactingFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%d %H:%M:%S")
    )
    # Below WARNING, the platform SDKs and aiohttp log message payloads.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in _PROJECT_LOGGERS:
        logging.getLogger(name).setLevel(level)
