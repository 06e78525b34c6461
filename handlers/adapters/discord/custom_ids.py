"""Discord's custom ids: the core's action ids, plus the id of the Share button."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import TTLCache

from handlers.core.action_ids import (
    ENTRY_OVERHEAD_BYTES,
    STORE_MAX_BYTES,
    STORE_TTL_SECONDS,
    Action,
    ActionCodec,
    ExpiredActionError,
)
from handlers.core.cards import File
from handlers.core.registry import Registry

MAX_CUSTOM_ID_LENGTH = 100
_SHARE_PREFIX = "ps:"


@dataclass(frozen=True)
class ShareAction:
    """Reposts embeds of the clicked message, which Discord sends back, so only the files are stored."""

    embed_indices: Sequence[int]
    files: Sequence[File]


class CustomIdCodec(ActionCodec):
    """Encodes and decodes the `custom_id` of a component or modal."""

    def __init__(self, registry: Registry) -> None:
        super().__init__(registry, MAX_CUSTOM_ID_LENGTH)
        self._files: TTLCache[str, Sequence[File]] = TTLCache(
            STORE_MAX_BYTES,
            STORE_TTL_SECONDS,
            getsizeof=lambda files: _sum_sizes(files) + ENTRY_OVERHEAD_BYTES,
        )

    def encode_embed_share(self, action: ShareAction) -> str:
        """Return the custom id of a Share button."""
        key = ""
        if action.files and _sum_sizes(action.files) < STORE_MAX_BYTES // 2:
            key = hashlib.blake2b(b"".join(file.content for file in action.files), digest_size=16).hexdigest()
            self._files[key] = action.files
        return f"{_SHARE_PREFIX}{''.join(map(str, action.embed_indices))}:{key}"

    def decode_custom_id(self, custom_id: str) -> Action | ShareAction:
        """Reverse `encode_action` or `encode_embed_share`. Raises `ExpiredActionError`."""
        if not custom_id.startswith(_SHARE_PREFIX):
            return self.decode_action(custom_id)
        try:
            _, indices, key = custom_id.split(":")
            return ShareAction([int(digit) for digit in indices], self._files[key] if key else ())
        except KeyError, ValueError:
            raise ExpiredActionError from None


def _sum_sizes(files: Sequence[File]) -> int:
    return sum(len(file.content) for file in files)
