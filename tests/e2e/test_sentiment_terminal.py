import json

from tests.support.process import run_pizzabot

REVIEWS = "overall,reviewText\n" + "".join(
    f"{stars},{words} edition {number}\n"
    for stars, words, count in [(5, "wonderful", 45), (3, "ordinary", 6), (1, "terrible", 5)]
    for number in range(count)
)


def test_evaluate_compares_engines_with_majority_baseline(tmp_path):
    (tmp_path / "reviews.csv").write_text(REVIEWS)
    (tmp_path / "positive-words.txt").write_text("wonderful\n")
    (tmp_path / "negative-words.txt").write_text("terrible\n")
    process = run_pizzabot(
        tmp_path, "evaluate", "sentiment", "-i", "reviews.csv", "--word-lists", ".", "--plot", "a.png"
    )
    binary_section = process.stdout.partition("Negative against positive")[2]
    assert 'Always answering "positive" already scores 0.90.' in binary_section
    for engine in ("model", "vader", "vader-sentences", "wordlist", "svm"):
        assert f"{engine} 1.000 +0.100 1.000 1.000" in " ".join(binary_section.split())
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_svm_engine_trains_on_given_file(tmp_path):
    (tmp_path / "rows.csv").write_text("text,verdict\nso blorp,negative\nso zing,positive\n")
    options = ["--engine", "svm", "--train", "rows.csv", "--label-column", "verdict", "--json"]
    assert json.loads(run_pizzabot(tmp_path, "sentiment", "blorp", *options).stdout)["label"] == "negative"


def test_mood_sorts_rows_by_time_and_reports_invalid_row(tmp_path):
    rows = [f"I hate it,2027-03-09 10:0{n}" for n in range(3)] + [
        f"I love it,2027-03-08 10:0{n}" for n in range(3)
    ]
    (tmp_path / "chat.csv").write_text("\n".join(["text,date", *rows, "hello,soon"]))
    process = run_pizzabot(tmp_path, "mood", "-i", "chat.csv", "--json")
    assert [segment["split"]["positive"] for segment in json.loads(process.stdout)["timeline"]] == [1, 0]
    assert process.returncode == 1
    assert "Row 8" in process.stderr
