"""The input of the analyses that read many texts at once: discovery, catch-up and channel mood."""

import re
from collections.abc import Callable
from dataclasses import dataclass

type ProgressCallback = Callable[[float, str], None]  # Takes the completed fraction and a step label.

# Matches "/roll", "!play" and "m!play", but not "/etc/fstab" or "$TSLA".
_COMMAND = re.compile(r"\s*(?:[/!?$;]|[a-z]{1,2}!)[a-z][\w-]+(?:\s|$)")


@dataclass(frozen=True, slots=True)
class Document:
    """A text, with whatever chat metadata its source provides."""

    text: str
    id: str = ""  # Unique within `channel`.
    reply_to: str = ""  # The `id` of an earlier document in the same channel.
    sent_at: float | None = None  # Unix time in seconds.
    link: str = ""
    channel: str = ""
    author: str | None = None  # A stable id.
    author_name: str = ""  # The display name, where it differs from `author`.
    mentions: tuple[str, ...] = ()  # The `author` ids that the platform marked as mentioned.
    mentions_everyone: bool = False
    reaction_count: int = 0
    is_automated: bool = False  # Written by a bot or by the platform.

    @property
    def is_prose(self) -> bool:
        """Whether a person wrote it, and it is neither blank nor a bot command."""
        return not self.is_automated and bool(self.text.strip()) and not _COMMAND.match(self.text)

    @property
    def display_name(self) -> str:
        """The author's name, or an empty string if the author is unknown."""
        return self.author_name or self.author or ""

    def is_sent_after(self, since: float | None) -> bool:
        """Return whether `sent_at` is later than `since`. A missing time on either side counts as True."""
        return since is None or self.sent_at is None or self.sent_at > since


def discard_progress(fraction: float, step: str) -> None:
    """Discard a progress update."""


def scale_progress(report_progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback for one stage, which maps fractions from 0 to 1 onto `start` to `end`."""
    return lambda fraction, step: report_progress(start + (end - start) * fraction, step)
