"""The field order of a numeric date."""

from enum import StrEnum


class DateOrder(StrEnum):
    """Whether 3/8 is March 8 or 3 August."""

    MONTH_FIRST = "month-first"
    DAY_FIRST = "day-first"
