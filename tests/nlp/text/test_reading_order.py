import cmath
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.text.reading_order import TextBox, format_in_reading_order


def parse_layout(layout, degrees=0):
    """Convert monospaced text to boxes. Two or more spaces separate boxes."""
    rotation = cmath.rect(1, math.radians(degrees))
    return [
        make_box(match[0], 10 * match.start(), 30 * row, 10 * len(match[0]), 20, rotation)
        for row, line in enumerate(layout.splitlines())
        for match in re.finditer(r"\S+(?: \S+)*", line)
    ]


def make_box(text, x, y, width, height, rotation=1):
    offsets = (0, width, width + height * 1j, height * 1j)
    return TextBox(text, [(complex(x, y) + offset) * rotation for offset in offsets])


LAYOUTS = {
    "columns": (
        """
            WELCOME WEEK
    Free tacos      Free bagels
    Monday 5pm      Tuesday 9am
    Room 12         Elm Hall


    Join us
    """,
        "WELCOME WEEK\n\nFree tacos\nMonday 5pm\nRoom 12\n\nFree bagels\nTuesday 9am\nElm Hall\n\nJoin us",
    ),
    "schedule": (
        """
    Mon   12pm   Pizza
    Tue   1pm    Sushi
    """,
        "Mon, 12pm, Pizza\n\nTue, 1pm, Sushi",
    ),
    "labels": (
        """
    WHEN     Friday at 3pm
    Where:   Room 210
    """,
        "WHEN: Friday at 3pm\n\nWhere: Room 210",
    ),
    "dates beside blocks": (
        """
             Pancake Night
    Mar 15   9pm
             Commons

             Sundae Social
    Mar 17   4pm
             Room 18
    """,
        "Mar 15\n\nPancake Night\n9pm\nCommons\n\nMar 17\n\nSundae Social\n4pm\nRoom 18",
    ),
    "wrapped lines": (
        "FREE\nPIZZA\nSnacks will\nbe served\nRoom 4",
        "FREE PIZZA\nSnacks will be served\nRoom 4",
    ),
}


@pytest.mark.parametrize("degrees", [0, -12])
@pytest.mark.parametrize("name", LAYOUTS)
def test_format_in_reading_order_orders_boxes_by_layout(name, degrees):
    layout, expected_text = LAYOUTS[name]
    assert format_in_reading_order(parse_layout(layout, degrees)[::-1]) == expected_text


COORDINATES = st.integers(0, 30).map(lambda value: 10 * value)
WORDS = st.sampled_from(["Mon", "5pm", "when:", "Pizza"])


@given(
    st.lists(st.tuples(WORDS, COORDINATES, COORDINATES, st.integers(1, 90), st.integers(1, 60)), max_size=30)
)
def test_format_in_reading_order_keeps_each_box_exactly_once(specifications):
    boxes = [
        make_box(f"{word} #{index}#", *geometry) for index, (word, *geometry) in enumerate(specifications)
    ]
    assert sorted(map(int, re.findall(r"#(\d+)#", format_in_reading_order(boxes)))) == list(range(len(boxes)))
