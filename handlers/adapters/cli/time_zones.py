"""The `--timezone` option."""

from typing import Annotated
from zoneinfo import ZoneInfo

import typer
from tzlocal import get_localzone_name

from common.errors import UserError

TimeZoneOption = Annotated[
    str | None,
    typer.Option(
        "--timezone",
        help="The zone of times without an offset, such as America/Chicago.",
        show_default="this computer's",
    ),
]


def resolve_time_zone(name: str | None) -> ZoneInfo:
    """Return the zone `name`, or else this computer's. Raises `UserError` if it is not an IANA zone."""
    try:
        return ZoneInfo(name or get_localzone_name() or "UTC")
    except LookupError, ValueError, OSError:
        subject = f'--timezone "{name[:40]}"' if name else "This computer's time zone"
        raise UserError(
            f"{subject} is not an IANA zone. Set --timezone to one, such as America/Chicago."
        ) from None
