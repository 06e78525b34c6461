"""Small files that expand to gigabytes are rejected before they are expanded."""

import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from common.errors import UserError
from common.files import read_rows

MEMORY_LIMIT_BYTES = 400 << 20
READ_FILES_SCRIPT = f"""
import pathlib, resource, sys
from common.errors import UserError
from common.files import read_rows
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_LIMIT_BYTES}, {MEMORY_LIMIT_BYTES}))
for name in sys.argv[1:]:
    try:
        print(sum(1 for _ in read_rows(pathlib.Path(name))), "rows")
    except UserError as error:
        print(error)
"""


def build_zip(members, compression=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def format_ods_row(text="", row_count=1, column_count=1, offset=0):
    padding = f'<table:table-cell table:number-columns-repeated="{offset}"/>' if offset else ""
    content = f' office:value-type="string"><text:p>{text}</text:p>' if text else ">"
    return (
        f'<table:table-row table:number-rows-repeated="{row_count}">{padding}<table:table-cell '
        f'table:number-columns-repeated="{column_count}"{content}</table:table-cell></table:table-row>'
    )


def build_ods(*rows):
    table = f'<table:table table:name="S">{format_ods_row("text")}{"".join(rows)}</table:table>'
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


def build_xlsx(rows, shared_string="hello"):
    relationship = '<Relationship Id="r1" Target="{}" Type="http://schemas.openxmlformats.org/{}"/>'
    types = "officeDocument/2006/relationships/"
    return build_zip(
        {
            "_rels/.rels": "<Relationships>"
            + relationship.format("xl/workbook.xml", f"{types}officeDocument")
            + "</Relationships>",
            "xl/workbook.xml": '<workbook><sheets><sheet name="S" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": "<Relationships>"
            + relationship.format("worksheets/sheet1.xml", f"{types}worksheet")
            + "</Relationships>",
            "xl/sharedStrings.xml": f"<sst><si><t>text</t></si><si><t>{shared_string}</t></si></sst>",
            "xl/worksheets/sheet1.xml": '<worksheet><sheetData><row><c t="s"><v>0</v></c></row>'
            f"{rows}</sheetData></worksheet>",
        }
    )


def build_gzip(prefix, unit):
    """Return `prefix` and 40 MB of `unit`, as concatenated gzip members."""
    return gzip.compress(prefix) + 40 * gzip.compress(unit * ((1 << 20) // len(unit)))


SHARED_STRING_ROW = '<row><c t="s"><v>1</v></c></row>'
FILES = {
    "padded.ods": (build_ods(format_ods_row("a", 3), format_ods_row("", 1_048_000, 16_384)), "3 rows"),
    "stray.ods": (build_ods(format_ods_row("", 90_000), format_ods_row("a", offset=1000)), "row 90,002"),
    "repeated.ods": (build_ods(format_ods_row("a", 4000, 1000)), "repeats filled cells"),
    "repeated text.ods": (build_ods(format_ods_row("a" * 9000, 900_000)), "limit is 128 MB"),
    "spaces.ods": (build_ods(format_ods_row('a<text:s text:c="2000000000"/>')), "limit is 128 MB"),
    "shared.xlsx": (build_xlsx(SHARED_STRING_ROW * 3), "3 rows"),
    "repeated.xlsx": (build_xlsx(SHARED_STRING_ROW * 5000, "a" * 1_000_000), "limit is 128 MB"),
    "stray.xlsx": (build_xlsx('<row><c t="s" r="BZ1000000"><v>1</v></c></row>'), "1,000,000, column 78"),
    "line.txt.gz": (build_gzip(b"", b"a"), "Line 1 is too long"),
    "line.jsonl.gz": (build_gzip(b'{"text": "', b"a"), "Line 1 is too long"),
    "cells.csv.gz": (build_gzip(b"text,label\n", b'"a\n",' * 100 + b"a" * 500 + b","), "is too long"),
    "string.json.gz": (build_gzip(b'[{"text": "', b"a"), "record is too long"),
    "message.txt.gz": (build_gzip(b"3/3/27, 10:15 - Ana: hi\n", b"a" * 999 + b"\n"), "at line 1 is too long"),
    "calendar.ics.gz": (build_gzip(b"BEGIN:VCALENDAR\n", b"a"), "limit is 32 MB"),
}


def test_read_rows_rejects_expanding_files_within_memory_limit(tmp_path):
    for name, (content, _) in FILES.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", READ_FILES_SCRIPT, *(tmp_path / name for name in FILES)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for (name, (_, expected_message)), line in zip(FILES.items(), output.splitlines(), strict=True):
        assert expected_message in line, name


@pytest.mark.parametrize(
    "pack_content",
    [
        bytes,
        gzip.compress,
        lambda content: build_zip({"_chat.txt": content}),
        lambda content: build_zip({"general/2027-03-03.json": content}),
        lambda content: build_zip({"content.xml": content}),
    ],
)
def test_size_limit_applies_after_decompression(monkeypatch, pack_content):
    monkeypatch.setattr("common.files.source.MAX_BYTES", 1 << 20)
    monkeypatch.setattr("common.files.workbook_limits.MAX_BYTES", 1 << 20)
    with pytest.raises(UserError, match="the limit is 1 MB"):
        next(read_rows(Path("a"), content=pack_content(b"a\n" * (1 << 20))))


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (build_zip({"a.txt": "hello"}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (build_zip({"a.txt": "hello", "b.csv": "text"}), r"2 data files \(a.txt, b.csv\)"),
        (build_zip({"a.zip": build_zip({"a.txt": "hello"})}), "contains no chat export"),
    ],
    ids=["bzip2", "two files", "nested"],
)
def test_read_rows_rejects_unsupported_zip(content, expected_message):
    with pytest.raises(UserError, match=expected_message):
        next(read_rows(Path("a.zip"), content=content))
