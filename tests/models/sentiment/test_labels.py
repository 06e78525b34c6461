import pytest

from common.errors import UserError
from common.files import ReadOptions
from common.files.rows import make_row
from models.sentiment.labels import LabelParser


def parse_labels(values, column="label"):
    rows = [
        make_row(number, {"text": "x", column: value}, ReadOptions())
        for number, value in enumerate(values, 1)
    ]
    parser = LabelParser(rows)
    return [parser.parse_label(row.fields) for row in rows]


@pytest.mark.parametrize(
    "values",
    [
        ["Negative", " NEUTRAL ", "positive."],
        ["very negative", "neu", "ｐｏｓ"],
        [1, 3, 5],
        ["2,0", "3.0", "4"],
        ["1 star", "3/5", "4.5 out of 5 stars"],
        ["★☆☆☆☆", "★★★", "⭐️⭐️⭐️⭐️"],
        [-1, 0, 1],
    ],
)
def test_parser_accepts_words_stars_and_codes(values):
    assert parse_labels(values) == ["negative", "neutral", "positive"]


def test_parser_infers_scale_from_column():
    assert parse_labels([1, 0]) == parse_labels([True, False]) == ["positive", "negative"]
    assert parse_labels([1, 5]) == ["negative", "positive"]
    assert parse_labels([1, 2], "Stars") == ["negative", "negative"]


@pytest.mark.parametrize("values", [[0, 1, 2], [1, 1, 2], [0, 0, 4], [1, 7, 10]])
def test_parser_rejects_ambiguous_scale_with_row_number(values):
    with pytest.raises(UserError, match=f"Row 3 has the label {values[2]}"):
        parse_labels(values)


@pytest.mark.parametrize(
    ("value", "expected_message"), [("meh", '"meh" should be'), (9, '"9" should be'), ("", "no label")]
)
def test_parser_rejects_invalid_label(value, expected_message):
    with pytest.raises(UserError, match=expected_message):
        parse_labels([5, value], "overall")
