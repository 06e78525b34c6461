import csv

from hypothesis import example, given
from hypothesis import strategies as st

from common.files.writer import write_csv


@given(st.text('=+-@＝ \t\r\n",;a1é', max_size=8))
@example("=SUM(A1:A9)")
def test_write_csv_preserves_text_and_escapes_formulas(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "out.csv"
    write_csv(path, [text, "score"], [[text, -0.5]])
    with path.open(encoding="utf-8-sig", newline="") as file:
        (heading, _), (cell, score) = csv.reader(file)
    assert heading == cell
    assert cell.removeprefix("'") == text
    assert not cell.lstrip().startswith(tuple("=+-@＝"))
    assert score == "-0.5"
