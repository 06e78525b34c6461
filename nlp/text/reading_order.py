"""Arranges recognized text boxes in reading order: top to bottom, with columns and tables kept intact."""

import cmath
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import median

_MIN_GUTTER = 0.6  # the gap between two columns, in line heights
_MAX_LINE_GAP = 2.0  # the gap between the cores of two lines of one block, in line heights
_LABEL = re.compile(
    r"(?:wh(?:at|en|ere|o|y)|date|time|place|location|venue|food|cost|rsvp)$|.*:$", re.IGNORECASE
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s?\b"
# A column that consists of one kind of key is the first column of a table, whose rows belong together.
_KEY_PATTERNS = (
    _LABEL,
    re.compile(rf"{_WEEKDAY}|{_MONTH}\.? ?\d|\d\d? ?{_MONTH}\b|\d\d?/\d", re.IGNORECASE),
    re.compile(r"\d\d?(?::\d\d| ?[ap]\.?m)", re.IGNORECASE),
)
_INCOMPLETE_LINE = re.compile(
    r"(?:\b(?:free|no|and|at|in|on|of|the|with|for|to|be|from)|[,&])$", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class TextBox:
    """One line of text. `corners` are x + yj in pixels, clockwise from the top left; y grows downward."""

    text: str
    corners: Sequence[complex]


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    left: float
    right: float
    center: float
    height: float

    @property
    def core(self) -> tuple[float, float]:
        """The middle half of the vertical extent, since the boxes of adjacent lines often overlap."""
        return self.center - self.height / 4, self.center + self.height / 4


type _Lines = list[_Line]


def format_in_reading_order(boxes: Sequence[TextBox]) -> str:
    """Return the text of `boxes`, with a blank line between columns and between the rows of a table."""
    if not boxes:
        return ""
    # The sum of the top edges is the length-weighted direction of the text, which is tilted in a photo.
    rotation = cmath.rect(1, -cmath.phase(sum(box.corners[1] - box.corners[0] for box in boxes)))
    lines = []
    for box in boxes:
        corners = [corner * rotation for corner in box.corners]
        x_values, height = [corner.real for corner in corners], abs(corners[3] - corners[0])
        lines.append(_Line(box.text.strip(), min(x_values), max(x_values), sum(corners).imag / 4, height))
    return re.sub(r"\n{3,}", "\n\n", _format_region(lines)).strip()


def _format_region(lines: _Lines) -> str:
    text = ""
    for block in _group_bands(_split_bands(lines)):
        if len(_split_bands(block)) > 1:
            text += f"\n\n{_format_columns(block)}\n\n"
            continue
        line = _format_band(block)
        is_wrapped = text[-1:] not in ("", "\n") and (
            line[:1].islower() or _INCOMPLETE_LINE.search(text[-9:])
        )
        text += f" {line}" if is_wrapped else f"\n{line}"
    return text.strip()


def _format_band(band: _Lines) -> str:
    """Join the boxes at one height. A tall box may have several lines beside it."""
    columns = _split_columns(band)
    if len(columns) == 1:
        return " ".join(line.text for line in sorted(band, key=lambda line: line.left + line.center))
    cells = [_format_region(column) for column in columns]
    if _LABEL.match(cells[0]):
        return f"{cells[0].rstrip(':')}: {', '.join(cells[1:])}"
    return ", ".join(cells)


def _format_columns(block: _Lines) -> str:
    columns = _split_columns(block)
    return "\n\n".join(map(_format_region, _split_table_rows(block, columns[0]) or columns))


def _split_table_rows(block: _Lines, first_column: _Lines) -> list[_Lines]:
    """If `first_column` consists of keys, split `block` at the widest gap between each two of them."""
    for pattern in _KEY_PATTERNS:
        keys = sorted(line.center for line in first_column if pattern.match(line.text))
        other_key_count = sum(bool(pattern.match(line.text)) for line in block) - len(keys)
        if len(keys) >= max(2, len(first_column) / 2) and other_key_count < len(keys):
            break
    else:
        return []
    gaps = [(_measure_gap(upper, lower), lower[0].core[0]) for upper, lower in pairwise(_split_bands(block))]
    cuts = []
    for upper_key, lower_key in pairwise(keys):
        if candidates := [gap for gap in gaps if upper_key < gap[1] <= lower_key]:
            cuts.append(max(candidates)[1])
    limits = pairwise([-math.inf, *cuts, math.inf]) if cuts else ()
    return [[line for line in block if top <= line.center < bottom] for top, bottom in limits]


def _group_bands(bands: list[_Lines]) -> list[_Lines]:
    """Merge each run of bands that share a gutter into one block; other bands stay separate."""
    blocks: list[_Lines] = []
    index = 0
    while index < len(bands):
        block, end = bands[index], index + 1
        for next_index in range(end, len(bands)):
            merged = list(chain.from_iterable(bands[index : next_index + 1]))
            if not _is_column_continuation(merged, bands[next_index]):
                break
            is_adjacent = next_index == end and _is_adjacent(block, bands[next_index])
            if is_adjacent or len(_split_columns(bands[next_index])) > 1:  # A distant line is a footer.
                block, end = merged, next_index + 1
        while end > index + 1 and blocks and _is_adjacent(blocks[-1], block):
            if len(_split_columns([*blocks[-1], *block])) != len(_split_columns(block)):
                break
            block = [*blocks.pop(), *block]
        blocks.append(block)
        index = end
    return blocks


def _is_column_continuation(merged: _Lines, last_band: _Lines) -> bool:
    earlier_count = len(_split_columns(merged[: -len(last_band)]))
    merged_count = len(_split_columns(merged))
    return 1 < earlier_count <= merged_count <= max(earlier_count, len(_split_columns(last_band)))


def _is_adjacent(upper: _Lines, lower: _Lines) -> bool:
    return _measure_gap(upper, lower) < _MAX_LINE_GAP * min(line.height for line in (*upper, *lower))


def _measure_gap(upper: _Lines, lower: _Lines) -> float:
    return min(line.core[0] for line in lower) - max(line.core[1] for line in upper)


def _split_bands(lines: _Lines) -> list[_Lines]:
    return _split_at_gaps(lines, lambda line: line.core, 0)


def _split_columns(lines: _Lines) -> list[_Lines]:
    min_gap = _MIN_GUTTER * median(line.height for line in lines)
    return _split_at_gaps(lines, lambda line: (line.left, line.right), min_gap)


def _split_at_gaps(
    lines: _Lines, get_extent: Callable[[_Line], tuple[float, float]], min_gap: float
) -> list[_Lines]:
    """Project `lines` onto one axis, and split them wherever the projection has a gap above `min_gap`."""
    groups: list[_Lines] = []
    group_end = -math.inf
    for line in sorted(lines, key=get_extent):
        start, end = get_extent(line)
        if start - group_end > min_gap:
            groups.append([])
        groups[-1].append(line)
        group_end = max(group_end, end)
    return groups
