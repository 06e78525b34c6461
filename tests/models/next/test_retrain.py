import random
from dataclasses import replace
from pathlib import Path

import pytest

from common.errors import UserError
from models.features import NEXT
from models.retraining.evaluation import evaluate_retrain
from nlp.next.tokens import normalize_word
from nlp.next.types import Engine, NextQuery

EXAMPLE_PATH = Path(__file__).parents[3] / "examples/next.txt"
LINES = EXAMPLE_PATH.read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def retrainer():
    return NEXT.create_retrainer()


@pytest.fixture(scope="module")
def evaluation(retrainer):
    return evaluate_retrain(retrainer, EXAMPLE_PATH)


@pytest.fixture(scope="module")
def retrained(retrainer, evaluation):
    return NEXT.load_model(replace(retrainer.shipped, override_files=evaluation.files))


def suggest_words(model, text, **options):
    return [suggestion.word for suggestion in model.predict([NextQuery(text, **options)])[0].insertable]


def encode_texts(retrainer, texts):
    return retrainer.encode_examples([retrainer.parse_example({"text": text}) for text in texts])


def test_retrain_on_the_example_file_is_promoted(evaluation):
    assert evaluation.rejection_reason is None
    assert evaluation.after.value > evaluation.before.value + 0.1
    assert "new words" in evaluation.weights_summary


@pytest.mark.parametrize("engine", Engine)
def test_new_words_are_suggested_in_their_own_casing(retrained, engine):
    assert "Frostwarden" in suggest_words(retrained, "we wiped on the", engine=engine)
    assert suggest_words(retrained, "I need some moonl", complete=True, engine=engine)[0] == "moonleaf"


def test_retrained_model_retains_common_continuations(retrained):
    assert suggest_words(retrained, "thank you so")[0] == "much"


def test_score_model_matches_the_served_model(retrainer, evaluation, retrained):
    rows = encode_texts(
        retrainer, ["Can we try the Gloomvault on Friday?", "I sold my moonleaf at the auction house"]
    )
    hit_counts = [
        sum(
            position.expected_word
            in map(normalize_word, suggest_words(retrained, " ".join(position.draft.tokens)))
            for position in row.positions
        )
        for row in rows
    ]
    outcomes = retrainer.score_model(replace(retrainer.shipped, override_files=evaluation.files), rows)
    assert outcomes.tolist() == [[hit_counts[0], 6], [hit_counts[1], 7]]


def test_mentions_typos_and_profanity_are_not_suggested(retrainer):
    texts = [f"ask @zorblax about the shitgoblin number {number}" for number in range(5)] + [
        "a zorbtypo here"
    ]
    model = NEXT.load_model(
        replace(retrainer.shipped, override_files=retrainer.fit(encode_texts(retrainer, texts)))
    )
    assert not {"zorblax", "zorbtypo"} & set(suggest_words(model, "ask zorb", complete=True))
    assert "shitgoblin" not in suggest_words(model, "about the shitg", complete=True)


def test_retrain_on_shuffled_words_is_rejected(retrainer, tmp_path):
    words = " ".join(LINES).split()
    random.Random(0).shuffle(words)
    path = tmp_path / "shuffled.txt"
    path.write_text(
        "\n".join(" ".join(words[start : start + 9]) for start in range(0, len(words), 9)), "utf-8"
    )
    assert evaluate_retrain(retrainer, path).rejection_reason


@pytest.mark.parametrize(("text", "reason"), [("lol 🍕", "two words"), ("я очень хочу пиццу", "English")])
def test_parse_example_rejects_short_and_non_english_text(retrainer, text, reason):
    with pytest.raises(UserError, match=reason):
        retrainer.parse_example({"text": text})
