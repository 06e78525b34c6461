from pathlib import Path

import numpy as np
import pytest

from models.odds.report.effects import Replication, find_effects
from models.odds.report.terms import StemmedNgrams, tokenize_sentences
from tests.support.process import run_pizzabot

EXAMPLE_PATH = Path("examples/odds.csv").absolute()


def test_ngrams_expand_contractions_and_map_stems_to_surface_forms():
    texts = (
        "I'm living paycheck to paycheck. We can't",
        "She lives paycheck to paycheck",
        "still living paycheck",
    )
    requests = [tokenize_sentences(text) for text in texts]
    assert requests[0] == [["i", "am", "living", "paycheck", "to", "paycheck"], ["we", "can", "not"]]
    assert "paycheck to paycheck" in StemmedNgrams(requests, 3, keep_stop_words=True).iter_ngrams(0)
    bigrams = StemmedNgrams(requests, 2, keep_stop_words=False)
    assert list(bigrams.iter_ngrams(0)) == ["live paycheck", "paycheck paycheck"]
    assert bigrams.find_surface_forms({"live paycheck"}) == {"live paycheck": "living paycheck"}


def test_find_effects_replicates_only_effects_present_in_test_rows():
    succeeded = [row % 2 == 0 for row in range(300)]

    def get_terms(row):
        return ["everywhere", *["real"] * succeeded[row], *["spurious"] * (succeeded[row] == (row < 200))]

    effects = find_effects(get_terms, succeeded, np.arange(200), np.arange(200, 300))
    assert {effect.term: effect.replication for effect in effects.positive} == {
        "real": Replication.HOLDS,
        "spurious": Replication.FAILS,
    }
    real = next(effect for effect in effects.positive if effect.term == "real")
    assert (real.success_count, real.failure_count) == (150, 0)


def test_report_renders_all_sections_and_names_an_invalid_row(tmp_path):
    (tmp_path / "mine.csv").write_text(EXAMPLE_PATH.read_text() + "Odd,One more,<b>maybe</b>\n")
    result = run_pizzabot(tmp_path, "report", "mine.csv")
    assert (result.returncode, result.stderr[:7]) == (1, "Row 62:")
    page = (tmp_path / "mine-report.html").read_text("utf-8")
    for expected in (
        "20 of 60",
        "3-word phrases, with stop",
        "20 nearest neighbours",
        "Majority guess",
        "&lt;b&gt;maybe",
    ):
        assert expected in page
    assert page.count('<svg class="chart"') == 5


@pytest.mark.parametrize(
    ("select_lines", "expected_message"),
    [
        (lambda lines: [line for line in lines if not line.endswith("yes")], "failed"),
        (lambda lines: lines[:20], "too few"),
    ],
)
def test_report_rejects_a_file_with_too_few_outcomes(tmp_path, select_lines, expected_message):
    (tmp_path / "mine.csv").write_text("\n".join(select_lines(EXAMPLE_PATH.read_text().splitlines())))
    result = run_pizzabot(tmp_path, "report", "mine.csv")
    assert result.returncode == 1
    assert expected_message in result.stderr
    assert not list(tmp_path.glob("*.html"))
