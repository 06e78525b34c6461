"""Meters and bars in block characters, for adapters that can only display text."""

from handlers.core.cards import Meter

_FULL_CELL, _EMPTY_CELL, _REFERENCE_MARKER = "█", "░", "┃"


def format_bar_gauge(fraction: float, width: int) -> str:
    """Return `width` cells, of which `fraction` are filled."""
    return (_FULL_CELL * round(fraction * width)).ljust(width, _EMPTY_CELL)[:width]


def format_meter_gauge(meter: Meter, width: int) -> str:
    """Return `width` cells filled between zero and the value, plus a marker at the reference value."""
    start, end = sorted(round(meter.normalize_value(value) * width) for value in (0, meter.value))
    cells = _EMPTY_CELL * start + _FULL_CELL * (end - start) + _EMPTY_CELL * (width - end)
    if meter.reference is None:
        return cells
    index = round(meter.normalize_value(meter.reference) * width)
    return cells[:index] + _REFERENCE_MARKER + cells[index:]
