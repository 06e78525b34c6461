"""Declarations of commands, listeners and scheduled tasks."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from types import NoneType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

import pydantic

from common.errors import UserError
from handlers.core.cards import CommandOutput
from handlers.core.context import Context
from handlers.core.messages import Message
from handlers.core.platform import Capability

if TYPE_CHECKING:
    from handlers.core.runtime import Runtime

MAX_TEXT = 6000  # characters per string argument
_GROUPED_NUMBER = re.compile(r"\s*[-+]?\d{1,3}(?:,\d{3})+(?:\.\d+)?\s*")

type Handler = Callable[..., Awaitable[CommandOutput]]
type ContextHook = Callable[[Context], Awaitable[None]]


class Access(Enum):
    """The minimum role that may run a command."""

    EVERYONE = auto()
    MANAGER = auto()
    OPERATOR = auto()


@dataclass(frozen=True)
class Option:
    """Marks a parameter as typed by the user. Parameters without it are set only by controls and forms."""

    description: str
    minimum: int | None = None
    maximum: int | None = None
    suggest: Callable[[Context, str], Awaitable[list[str]]] | None = None  # maps typed text to whole values
    for_files: bool = False  # offered only with `Capability.UPLOADS`


@dataclass(frozen=True)
class Parameter:
    """One parameter of a command handler."""

    name: str
    type: Any  # without `| None`
    default: Any
    option: Option | None

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def choices(self) -> list[object]:
        """The allowed values of a `Literal` or `Enum` parameter; empty for other types."""
        if get_origin(self.type) is Literal:
            return list(get_args(self.type))
        is_enum = isinstance(self.type, type) and issubclass(self.type, Enum)
        return [member.value for member in self.type] if is_enum else []


@dataclass(frozen=True)
class Command:
    """A handler with its metadata.

    `name` is a command (`topics`), a subcommand (`food list`) or a control action (`pizza.edit`). Posted
    controls store the name and the parameter order, so neither may change; append new parameters.
    """

    name: str
    handler: Handler
    description: str = ""
    example: str = ""
    access: Access = Access.EVERYONE
    requires: Capability = Capability.NONE

    @cached_property
    def group_name(self) -> str:
        """The name under which /settings disables the command."""
        return self.name.replace(".", " ").split()[0]

    @property
    def is_listed(self) -> bool:
        return "." not in self.name

    @cached_property
    def parameters(self) -> list[Parameter]:
        _context, *parameters = inspect.signature(self.handler).parameters.values()
        return [_inspect_parameter(parameter) for parameter in parameters]

    def validate_arguments(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Convert `arguments` to the parameters' types. Raises `UserError` naming the invalid parameter."""
        provided = {name: value for name, value in arguments.items() if value is not None}
        try:
            return dict(self._schema.model_validate(provided))
        except pydantic.ValidationError as error:
            detail = error.errors()[0]
            raise UserError(_format_validation_error(str(detail["loc"][0]), detail)) from None

    @cached_property
    def _schema(self) -> type[pydantic.BaseModel]:
        fields: dict[str, Any] = {}
        for parameter in self.parameters:
            option = parameter.option or Option("")
            annotation = parameter.type
            if annotation in (int, float):
                annotation = Annotated[annotation, pydantic.BeforeValidator(_strip_digit_grouping)]
            default = ... if parameter.required else parameter.default
            fields[parameter.name] = annotation, pydantic.Field(default, ge=option.minimum, le=option.maximum)
        config = pydantic.ConfigDict(str_max_length=MAX_TEXT, extra="forbid", allow_inf_nan=False)
        return pydantic.create_model("Arguments", __config__=config, **fields)


def define_command(
    name: str,
    description: str = "",
    *,
    example: str = "",
    access: Access = Access.EVERYONE,
    requires: Capability = Capability.NONE,
) -> Callable[[Handler], Command]:
    """Turn `async def handler(context, ...)` into a `Command`, to be listed in its module's `COMMANDS`."""
    return lambda handler: Command(name, handler, description, example, access, requires)


@dataclass(frozen=True)
class Listener:
    """Hooks for platform events. A hook that raises `TransientError` is retried, so each is idempotent.

    `on_message` and `on_edit` run only in channels where a manager has enabled the listener. The others
    run everywhere, so that data derived from a message never outlives it.
    """

    name: str  # also the command group whose disabling stops the listener
    label: str
    on_message: Callable[[Context, Message], Awaitable[None]]
    on_edit: Callable[[Context, Message], Awaitable[None]] | None = None
    on_delete: Callable[[Context, str], Awaitable[None]] | None = None  # receives the message id
    on_channel_delete: ContextHook | None = None
    on_permissions_change: ContextHook | None = None  # server-wide; `context.channel` is a placeholder
    on_resync: ContextHook | None = None  # events of the server may have been missed; likewise server-wide
    is_sheddable: bool = False  # skipped under load, and never retried
    requires: Capability = Capability.NONE


@dataclass(frozen=True)
class ScheduledTask:
    """A coroutine function that the bot process runs at start-up and then every `interval_seconds`."""

    run: Callable[[Runtime], Awaitable[None]]
    interval_seconds: float


def _inspect_parameter(parameter: inspect.Parameter) -> Parameter:
    annotation, option = parameter.annotation, None
    if get_origin(annotation) is Annotated:
        annotation, option = get_args(annotation)
    if get_origin(annotation) is Union:
        (annotation,) = (member for member in get_args(annotation) if member is not NoneType)
    return Parameter(parameter.name, annotation, parameter.default, option)


def _strip_digit_grouping(value: object) -> object:
    return value.replace(",", "") if isinstance(value, str) and _GROUPED_NUMBER.fullmatch(value) else value


def _format_validation_error(name: str, detail: Mapping[str, Any]) -> str:
    match detail["type"]:
        case "missing":
            return f"Option {name} is required."
        case "string_too_long":
            return f"Option {name} has {len(detail['input']):,} characters: the limit is {MAX_TEXT:,}."
        case "extra_forbidden":
            return f"This command has no option named {name}."
        case kind:
            # Pydantic writes "Input should be a valid number, unable to parse string as a number".
            constraint = detail["msg"].removeprefix("Input ").partition(", unable")[0]
            value = f", but is {detail['input']}" if kind.startswith(("greater_than", "less_than")) else ""
            return f"Option {name} {constraint}{value}."
