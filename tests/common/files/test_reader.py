"""Each variant of a file, as applications save it, yields the same rows as the canonical one."""

import csv
import gzip
import io
import json
import os
import threading
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.dates import DateOrder
from common.errors import UserError
from common.files import ReadOptions, read_records, read_rows

ROWS = [("The café is shut, sadly", "no"), ('He said "maybe"; I doubt it', "yes"), ("One\ntwo", "no")]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
HEADER = ("text", "label")


def format_table(rows=(HEADER, *ROWS), **dialect):
    output = io.StringIO()
    csv.writer(output, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return output.getvalue()


def build_workbook(*sheets):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(output)
    return output.getvalue()


def format_json_lines(records=RECORDS):
    return "".join(json.dumps(record) + "\n" for record in records)


def to_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def save_file(tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_bytes(to_bytes(content))
        return tmp_path / name

    return write_file


def read_pairs(path, **options):
    return [(row["text"], row.get("label")) for row in read_records(path, ReadOptions(**options))]


VARIANTS = {
    "clean.csv": format_table(),
    "semicolons.csv": format_table(delimiter=";"),
    "tabs.tsv": format_table(delimiter="\t"),
    "crlf.csv": format_table(lineterminator="\r\n"),
    "all quoted.csv": format_table(quoting=csv.QUOTE_ALL),
    "mark.csv": format_table().encode("utf-8-sig"),
    "windows.csv": format_table().encode("cp1252"),
    "excel unicode.txt": format_table(delimiter="\t").encode("utf-16"),
    "title.csv": format_table([["Review"], [], HEADER, *ROWS]),
    "separator hint.csv": "sep=;\n" + format_table(delimiter=";"),
    "empty rows.csv": format_table([HEADER, [], ROWS[0], ["", ""], *ROWS[1:], []]),
    "joined.csv": format_table([HEADER, ROWS[0]]) + "\ufeff" + format_table([HEADER, *ROWS[1:]]),
    "headings.csv": format_table([(" Text ", "LABEL"), *ROWS]),
    "pasted.csv": format_table().replace(" is ", "\xa0is\xa0").replace("doubt it", "doubt it\0"),
    "UPPER.CSV.GZ": gzip.compress(format_table().encode()),
    "gzip unannounced.csv": gzip.compress(format_table().encode()),
    "book.xlsx": build_workbook([["Notes"]], [["Survey"], [], HEADER, *ROWS]),
    "book without a suffix": build_workbook([HEADER, *ROWS]),
    "array.json": json.dumps(RECORDS, indent=2),
    "export.json": json.dumps({"guild": {"name": "x"}, "roles": [{"id": 1}], "messages": RECORDS}),
    "lines.jsonl": format_json_lines().replace("\n", "\r\n\n").encode("utf-8-sig"),
    "lines.json": format_json_lines(),
    "array.jsonl": json.dumps(RECORDS, indent=2),
    "lines without a suffix": format_json_lines(),
    "amazon.jsonl": format_json_lines(
        {"summary": "x", "reviewText": text, "overall": label} for text, label in ROWS
    ),
    "kaggle.jsonl": format_json_lines(
        {"request_text": "EDIT: thanks", "request_text_edit_aware": text, "requester_received_pizza": label}
        for text, label in ROWS
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_read_records_returns_same_rows_for_each_file_variant(save_file, name):
    assert read_pairs(save_file(name, VARIANTS[name])) == ROWS


@pytest.mark.parametrize("name", ["semicolons.csv", "UPPER.CSV.GZ", "book.xlsx", "array.json", "lines.jsonl"])
def test_read_records_detects_format_on_standard_input(monkeypatch, name):
    content = to_bytes(VARIANTS[name])
    source, sink = os.pipe()
    threading.Thread(target=lambda: (os.write(sink, content), os.close(sink))).start()
    with os.fdopen(source) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert read_pairs(Path("-")) == ROWS


def test_read_records_treats_header_like_first_line_as_plain_text(save_file):
    assert read_pairs(save_file("a.txt", "Review, please\r\n\nsee you at ")) == [
        ("Review, please", None),
        ("see you at ", None),
    ]


def test_read_csv_keeps_delimiters_in_single_column(save_file):
    assert read_pairs(save_file("a.csv", 'text\nwell, fine\n"so; so"\n')) == [
        ("well, fine", None),
        ("so; so", None),
    ]


def test_read_csv_accepts_unescaped_quotes_in_tsv(save_file):
    path = save_file("a.tsv", 'text\tlabel\n"Fine" she said\tyes\n"Never closed\tno\nlast\tyes\n')
    assert read_pairs(path) == [('"Fine" she said', "yes"), ('"Never closed', "no"), ("last", "yes")]


def test_read_options_override_columns_and_encoding(save_file):
    path = save_file("a.csv", "text,Мнение,Итог\nx,привет,да\n".encode("cp1251"))
    assert read_pairs(path, text_column="мнение", label_column="Итог", encoding="cp1251") == [
        ("привет", "да")
    ]


def test_read_options_select_preferred_label_column(save_file):
    path = save_file("a.csv", "text,sentiment,topic\nx,positive,billing\n")
    assert read_pairs(path, preferred_label_columns=("topic",)) == [("x", "billing")]


@pytest.mark.parametrize(
    ("name", "content", "number", "expected_message"),
    [
        ("a.csv", 'text,label\n"a\nb",no\nwell, fine,yes\nlast,no\n', 4, "more cells than columns"),
        ("a.csv", 'text,label\nfirst,no\n"Fine" she said,yes\nlast,no\n', 3, "quotation marks in line 3"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "last"}\n', 2, "not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"words": "b"}\n{"text": "last"}\n', 2, "Found: words"),
        ("a.json", '[{"text": "a"}, 7, "last"]', 2, "object or a string"),
    ],
)
def test_read_rows_reports_invalid_row_and_continues(save_file, name, content, number, expected_message):
    _, bad, last = read_rows(save_file(name, content))
    assert bad.number == number
    assert expected_message in bad.problem
    assert last.fields["text"] == "last"


BAD_FILES = {
    "empty.json": ("", "has no rows"),
    "header only.csv": ("text,label\n", "has no rows"),
    "no text.csv": ("words,label\na,b\n", "Found: words, label. Name the right one with --text-column"),
    "twice.csv": ("text,Text\na,b\n", 'Two columns are named "text"'),
    "unclosed.csv": ('text,label\n"a,no\nb,no\n', "row 2: The quotation marks in lines 2 to 3"),
    "cut.json": ('[{"text": "a"}, {"te', "malformed at row 2"),
    "deep.json": ("[" * 5000, "nested more than"),
    "cut.csv.gz": (gzip.compress(format_table().encode())[:-9], "damaged gzip"),
    "cut.xlsx": (build_workbook([HEADER, *ROWS])[:900], "as .xlsx or CSV"),
    "sheets.xlsx": (build_workbook([HEADER, *ROWS], [HEADER, *ROWS]), "Several sheets"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe", "is an image"),
    "program.csv": (b"\x7fELF\0\0\0\0\xff\xfe", "--encoding"),
    "unmarked utf-16.csv": ("text\nhello\n".encode("utf-16-le"), "--encoding"),
    "mixed.txt": (b"fine\n" * 300_000 + b"caf\xe9\n", "another encoding"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_read_records_reports_cause_of_invalid_file(save_file, name):
    content, expected_message = BAD_FILES[name]
    with pytest.raises(UserError, match=expected_message):
        read_pairs(save_file(name, content))


def test_read_records_rejects_missing_file_and_unknown_encoding(save_file, tmp_path):
    with pytest.raises(UserError, match="cannot be read"):
        read_pairs(tmp_path / "absent.csv")
    with pytest.raises(UserError, match="Unknown encoding"):
        read_pairs(save_file("a.csv", format_table()), encoding="klingon")


CELLS = st.text(st.sampled_from([*'ab ,;|\t"\n\r', "é", "🍕"]), max_size=12).map(lambda text: f"x{text}")


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5),
    st.sampled_from(",;|\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_read_csv_round_trips_csv_writer_output(tmp_path_factory, rows, separator, encoding):
    path = tmp_path_factory.getbasetemp() / "output.csv"
    path.write_bytes(
        format_table([HEADER, *rows], delimiter=separator, lineterminator="\r\n").encode(encoding)
    )
    assert read_pairs(path) == rows


@given(st.sampled_from(sorted(VARIANTS)), st.integers(0, 5000), st.integers(0, 20), st.binary(max_size=8))
def test_read_rows_yields_rows_or_raises_user_error_for_corrupted_file(
    tmp_path_factory, name, start, length, noise
):
    content = to_bytes(VARIANTS[name])
    start %= len(content)
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content[:start] + noise + content[start + length :])
    try:
        numbers = [row.number for row in read_rows(path)]
    except UserError:
        return
    assert numbers == sorted(set(numbers))


def test_read_rows_composes_accents_and_ignores_code_fence(tmp_path):
    (path := tmp_path / "rows.csv").write_text("```csv\ntext,label\ncre\u0302pes,yes\n```\n", "utf-8")
    assert [row.fields["text"] for row in read_rows(path)] == ["cr\xeapes"]


def test_date_order_option_parses_numeric_dates_in_table(save_file):
    path = save_file("a.csv", "text,date\nhello,03/08/2027 17:00\n")
    (record,) = read_records(path, ReadOptions(date_order=DateOrder.DAY_FIRST))
    assert record["sent_at"] == datetime(2027, 8, 3, 17)


def test_read_spreadsheet_numbers_rows_from_top_of_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["C4"], book.active["C6"] = "text", "hello"
    book.save(tmp_path / "a.xlsx")
    assert [(row.number, row.fields["text"]) for row in read_rows(tmp_path / "a.xlsx")] == [(6, "hello")]
