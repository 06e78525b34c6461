"""The options and results of a catch-up summary."""

from dataclasses import dataclass
from datetime import datetime

from common.dates import DateOrder
from nlp.text.document import Document

STANDALONE = -1


@dataclass(frozen=True, slots=True)
class CatchupOptions:
    """Who is catching up, and from when. Messages before `since` serve only as context for linking."""

    member: str | None = None  # An author id.
    since: float | None = None  # Unix time in seconds, exclusive.
    time_zone: str | None = None  # The IANA zone in which event times are read, if one is configured.
    date_order: DateOrder = DateOrder.MONTH_FIRST


@dataclass(frozen=True, slots=True)
class ConversationSummary:
    """One conversation. Its title is a span of one message, and its quotes are whole messages."""

    title: str
    size: int
    participant_count: int
    reaction_count: int
    started_at: float | None
    ended_at: float | None
    quotes: tuple[Document, ...]  # In chronological order.
    mentions_member: bool
    is_announcement: bool


@dataclass(frozen=True, slots=True)
class FoodNotice:
    """A message that announces free food, with the event's start if that is unambiguous."""

    message: Document
    start: datetime | None


@dataclass(frozen=True, slots=True)
class Catchup:
    """The conversations in descending order of importance, and the messages that need attention."""

    conversations: tuple[ConversationSummary, ...]
    assignments: tuple[int, ...]  # For each document, an index into `conversations`, or `STANDALONE`.
    message_count: int
    conversation_count: int
    unanswered_questions: tuple[Document, ...]  # Newest first.
    food_notices: tuple[FoodNotice, ...] = ()  # Newest first.
