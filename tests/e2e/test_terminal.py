"""Behavior that all CLI commands share."""

import asyncio
import csv
import json
import subprocess
import sys
from datetime import date, timedelta

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from services.ocr import is_ocr_installed
from tests.support.posters import SINGLE_EVENT, encode_png, render_poster
from tests.support.process import build_environment, run_pizzabot

MODEL_LIBRARIES = {"numpy", "onnxruntime", "tokenizers", "sklearn", "scipy", "nltk", "matplotlib", "torch"}


def list_imported_modules(tmp_path, *arguments):
    script = "import sys, bot\ntry: bot.main()\nfinally: print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, *arguments]
    result = subprocess.run(
        command, env=build_environment(tmp_path), cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0
    return set(result.stderr.split())


def test_help_imports_no_model_library(tmp_path):
    assert not list_imported_modules(tmp_path, "--help") & MODEL_LIBRARIES


def test_analysis_command_imports_only_its_own_model(tmp_path):
    modules = list_imported_modules(tmp_path, "next", "see you")
    assert {name for name in modules if name.startswith("models.") and name.endswith(".load")} == {
        "models.next.load"
    }
    assert not modules & {"discord", "sqlalchemy", "aiohttp"}


def test_analysis_command_reads_standard_input(tmp_path):
    result = run_pizzabot(tmp_path, "topics", stdin="we lost the final on penalties\n")
    assert "Sports" in result.stdout


def test_batch_command_reports_invalid_rows_and_continues(tmp_path):
    (tmp_path / "rows.jsonl").write_text(
        '{"text": "a fine goal"}\n{"text": " "}\n{"text": oops\n{"text": "a song"}\n'
    )
    result = run_pizzabot(tmp_path, "topics", "--input", "rows.jsonl", "--json")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert ["error" in row for row in rows] == [False, True, True, False]
    assert "Row 3" in result.stderr
    assert result.returncode == 1


@pytest.mark.parametrize("command", ["odds", "next"])
def test_batch_command_reports_missing_file_in_one_line(tmp_path, command):
    result = run_pizzabot(tmp_path, command, "--input", "nowhere.csv")
    (line,) = result.stderr.splitlines()
    assert "nowhere.csv" in line
    assert result.returncode == 1


async def test_failed_encoder_download_names_setting_and_leaves_no_partial_file(tmp_path):
    async with TestServer(web.Application()) as empty_hub:  # a refused connection would be retried for 20 s
        hub = {"HF_HUB_CACHE": tmp_path / "hub", "HF_ENDPOINT": f"http://127.0.0.1:{empty_hub.port}"}
        result = await asyncio.to_thread(run_pizzabot, tmp_path, "topics", "a fine goal", **hub)
    assert result.returncode == 1
    assert "PIZZABOT_ENCODER_DIR" in result.stderr
    assert not [path for path in (tmp_path / "hub").rglob("*") if path.suffix in (".onnx", ".incomplete")]


TRANSCRIPT = (
    "3/4/27, 10:15 - Ana: Free pizza tomorrow at 5pm\nin Room 4\n"
    "3/4/27, 10:16 - Ben: =1+1 what a \x1b[2J brilliant goal\n"
)


def test_batch_command_prints_one_table_line_per_row(tmp_path):
    (tmp_path / "chat.txt").write_text(TRANSCRIPT * 40)
    header, *lines = run_pizzabot(tmp_path, "sentiment", "-i", "chat.txt").stdout.splitlines()
    assert (header.split(), len(lines)) == (["row", "label", "score", "emotions", "text"], 80)
    assert lines[1].split()[:2] == ["3", "positive"]
    assert lines[1].endswith("=1+1 what a [2J brilliant goal")


def test_output_option_writes_input_fields_beside_results(tmp_path):
    rows = [{"id": 7, "date": "2027-03-04", "text": "=1+1 we lost the final on penalties"}, {"text": " "}]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    for name in ("out.csv", "out.jsonl"):
        result = run_pizzabot(tmp_path, "topics", "-i", "rows.json", "--output", name)
        assert (result.returncode, result.stdout) == (1, "")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        valid, invalid = csv.DictReader(file)
    assert (valid["id"], valid["sent_at"], valid["topic"]) == ("7", "2027-03-04", "Sports")
    assert (valid["text"], invalid["error"]) == (f"'{rows[0]['text']}", "The text is blank.")
    valid, invalid = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (valid["id"], valid["text"], valid["topics"][0]["label"]) == (7, rows[0]["text"], "Sports")
    assert (invalid["row"], invalid["error"]) == (2, "The text is blank.")


def test_failed_batch_command_keeps_existing_output_file(tmp_path):
    (tmp_path / "out.csv").write_text("earlier results")
    result = run_pizzabot(tmp_path, "topics", "-i", "missing.csv", "--output", "out.csv")
    assert (result.returncode, (tmp_path / "out.csv").read_text()) == (1, "earlier results")


def test_ambiguous_export_dates_give_one_error_that_names_date_order(tmp_path):
    (tmp_path / "chat.txt").write_text(TRANSCRIPT)
    command = ("food", "-i", "chat.txt", "--timezone", "UTC")
    (error,) = run_pizzabot(tmp_path, *command).stderr.splitlines()
    assert "--date-order" in error
    assert "2027-04-04 17:00" in run_pizzabot(tmp_path, *command, "--date-order", "day-first").stdout


@pytest.mark.skipif(not is_ocr_installed(), reason="requires the ocr extra")
def test_food_command_reads_poster_image(tmp_path):
    (tmp_path / "poster.png").write_bytes(encode_png(render_poster(SINGLE_EVENT)))
    options = ("--timezone", "UTC", "--sent-at", "2027-03-01 09:00", "--json")
    (event,) = json.loads(run_pizzabot(tmp_path, "food", "-i", "poster.png", *options).stdout)["events"]
    assert (event["start"], event["location"]) == ("2027-03-02T18:30:00+00:00", "Maple Hall 204")


def test_food_command_adds_floating_calendar_series_with_its_own_times(tmp_path):
    start = date.today() + timedelta(days=2)
    (tmp_path / "club.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Free pizza\nDESCRIPTION:Doors open at 5:45pm.\n"
        f"DTSTART:{start:%Y%m%d}T180000\nRRULE:FREQ=WEEKLY;UNTIL=20990101\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    result = run_pizzabot(tmp_path, "food", "-i", "club.ics", "--timezone", "Asia/Tokyo", "--add", "--json")
    (event,) = json.loads(result.stdout)["events"]
    assert (event["start"], event["rrule"]) == (
        f"{start}T18:00:00+09:00",
        "FREQ=WEEKLY;UNTIL=20990101T145959Z",
    )
    assert "Added 1 event" in result.stderr
