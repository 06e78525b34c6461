"""Replies held in memory until a button releases them, as Share does."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from cachetools import TTLCache

from common.errors import PermissionDeniedError
from handlers.core.action_ids import STORE_TTL_SECONDS, ExpiredActionError
from handlers.core.cards import Card, Reply

HELD_REPLY_PREFIX = "ph:"
MAX_STORED_BYTES = 32 << 20
_CARD_BYTES = 16 << 10  # an estimate for a card without its files


@dataclass(frozen=True)
class _HeldReply:
    reply: Reply
    user_id: str
    channel_id: str


class ReplyStore:
    """Holds each reply for `STORE_TTL_SECONDS`, for one user and one channel."""

    def __init__(self) -> None:
        self._entries: TTLCache[str, _HeldReply] = TTLCache(
            MAX_STORED_BYTES, STORE_TTL_SECONDS, getsizeof=_estimate_size
        )

    def store_reply(self, reply: Reply, user_id: str, channel_id: str) -> str:
        """Hold `reply`, and return the action id that releases it."""
        action_id = HELD_REPLY_PREFIX + secrets.token_hex(12)
        self._entries[action_id] = _HeldReply(reply, user_id, channel_id)
        return action_id

    def store_shareable_cards(self, cards: Sequence[Card], user_id: str, channel_id: str) -> str | None:
        """Return the action id of a Share button, or None if no card is shareable."""
        shared_cards = [replace(card, controls=(), shareable=False) for card in cards if card.shareable]
        if not shared_cards:
            return None
        return self.store_reply(Reply(shared_cards, is_private=False), user_id, channel_id)

    @contextmanager
    def claim_reply(self, action_id: str, user_id: str, channel_id: str) -> Iterator[Reply]:
        """Remove the reply and yield it; it is restored if the block raises. Raises `UserError`."""
        entry = self._entries.get(action_id)
        if entry is None or entry.channel_id != channel_id:
            raise ExpiredActionError
        if entry.user_id != user_id:
            raise PermissionDeniedError("Only the member who ran the command can use this button.")
        del self._entries[action_id]
        try:
            yield entry.reply
        except BaseException:
            self._entries[action_id] = entry
            raise


def add_attribution(cards: Sequence[Card], user_name: str) -> list[Card]:
    """Return `cards` with the name of the member who shares them in the last footer."""
    footer = f"{cards[-1].footer} Shared by {user_name}.".lstrip()
    return [*cards[:-1], replace(cards[-1], footer=footer)]


def _estimate_size(entry: _HeldReply) -> int:
    cards = entry.reply.cards
    file_bytes = sum(len(file.content) for card in cards for file in (card.chart, card.download) if file)
    return min(MAX_STORED_BYTES, _CARD_BYTES * max(1, len(cards)) + file_bytes)
