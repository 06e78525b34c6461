"""Encodes what a control does in the short id that a platform returns when the control is used."""

import hashlib
import json
from dataclasses import dataclass

from cachetools import TTLCache

from common.errors import UserError
from handlers.core.cards import Button, CommandInvocation, Control
from handlers.core.registry import Registry

MAX_ID_BYTES = 64
STORE_TTL_SECONDS, STORE_MAX_BYTES = 3600, 8 << 20
ENTRY_OVERHEAD_BYTES = 400
_NEW_PREFIX, _REPLACE_PREFIX, _STORED_PREFIX = "pb:", "pr:", "pk:"


class ExpiredActionError(UserError):
    """The action id is malformed, or its stored data has been evicted."""

    def __init__(self) -> None:
        super().__init__("This control has expired. Run the command again.")


@dataclass(frozen=True)
class Action:
    """An invocation, and whether its reply replaces the card that holds the control."""

    invocation: CommandInvocation
    replaces: bool = False

    @classmethod
    def from_control(cls, control: Control) -> Action:
        """Return the action of a button or menu. A menu always replaces its card."""
        return cls(control.call, not isinstance(control, Button) or control.replaces)


class ActionCodec:
    """An action that fits `max_bytes` is encoded inline and survives a restart; a longer one is in memory.

    A client can forge an id, so a decoded action is authorized and validated like a typed command.
    """

    def __init__(self, registry: Registry, max_bytes: int = MAX_ID_BYTES) -> None:
        self._registry, self._max_bytes = registry, max_bytes
        self._stored: TTLCache[str, str] = TTLCache(
            STORE_MAX_BYTES, STORE_TTL_SECONDS, getsizeof=lambda encoded: len(encoded) + ENTRY_OVERHEAD_BYTES
        )

    def encode_action(self, action: Action) -> str:
        """Return an id of at most `max_bytes` UTF-8 bytes."""
        invocation = action.invocation
        values = [invocation.arguments.get(name) for name in self._list_parameter_names(invocation.command)]
        while values and values[-1] is None:
            values.pop()
        arguments = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
        encoded = (_REPLACE_PREFIX if action.replaces else _NEW_PREFIX) + invocation.command + arguments
        content = encoded.encode(errors="replace")
        if len(content) <= self._max_bytes:
            return encoded
        action_id = _STORED_PREFIX + hashlib.blake2b(content, digest_size=16).hexdigest()
        self._stored[action_id] = encoded
        return action_id

    def decode_action(self, action_id: str) -> Action:
        """Reverse `encode_action`. Raises `ExpiredActionError`."""
        try:
            encoded = self._stored[action_id] if action_id.startswith(_STORED_PREFIX) else action_id
            name, bracket, values = encoded[len(_NEW_PREFIX) :].partition("[")
            arguments = dict(
                zip(self._list_parameter_names(name), json.loads(bracket + values), strict=False)
            )
        except KeyError, ValueError:
            raise ExpiredActionError from None
        return Action(CommandInvocation(name, arguments), encoded.startswith(_REPLACE_PREFIX))

    def _list_parameter_names(self, command_name: str) -> list[str]:
        return [parameter.name for parameter in self._registry.commands[command_name].parameters]
