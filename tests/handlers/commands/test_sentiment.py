import pytest

from common.errors import UserError
from handlers.commands.sentiment.cards import build_sentiment_card
from handlers.commands.sentiment.commands import ANALYSIS
from handlers.core.cards import Highlight
from nlp.sentiment.types import Label, Sentiment, SentimentQuery
from tests.support.chat import get_card_text


async def analyze_fields(services, **fields):
    query = ANALYSIS.parse_query(fields)
    return ANALYSIS.serialize_result(query, await services.analyzer.analyze_query(ANALYSIS.feature, query))


async def test_card_shows_probabilities_emotions_sentences_and_highlights(chat):
    card = await chat.run_command("sentiment", text="Thanks, the pizza was wonderful. We ate at six.")
    assert (card.title, card.tone) == ("Positive", "good")
    assert card.meter.value > 0.5
    assert [field.name for field in card.fields] == ["Chances", "Emotions", "Sentence by sentence"]
    assert any(isinstance(element, Highlight) for element in card.quote)


@pytest.mark.parametrize(
    ("label", "score", "expected_title", "expected_style"),
    [
        (Label.NEGATIVE, -0.002, "Mixed", "plain"),
        (Label.NEGATIVE, -0.3, "Negative", "bad"),
        (Label.NEUTRAL, 0.01, "Neutral", "plain"),
        (Label.NEUTRAL, -0.45, "Neutral, leaning negative", "plain"),
    ],
)
def test_card_title_agrees_with_score(label, score, expected_title, expected_style):
    card = build_sentiment_card(SentimentQuery("text"), Sentiment(label, score))
    assert (card.title, card.tone) == (expected_title, expected_style)


@pytest.mark.parametrize(
    ("label", "score", "probability", "expected_note"),
    [
        (Label.POSITIVE, 0.4, 0.7, "This may be sarcasm"),
        (Label.NEGATIVE, -0.8, 0.9, "This reads as sarcasm"),
        (Label.POSITIVE, 0.9, 0.1, ""),
    ],
)
def test_card_notes_likely_sarcasm(label, score, probability, expected_note):
    result = Sentiment(label, score, sarcasm_probability=probability)
    assert build_sentiment_card(SentimentQuery("text"), result).text.partition(".")[0] == expected_note


async def test_card_reports_truncated_quote(chat):
    card_text = get_card_text(
        await chat.run_command("sentiment", text="We ate at six. " * 100 + "It was disgusting.")
    )
    assert "I read all 1,518 characters" in card_text
    assert "It was disgusting." in card_text


async def test_card_omits_score_for_non_english_text(chat):
    card = await chat.run_command("sentiment", text="Эта пицца была просто ужасной")
    assert card.meter is None
    assert "English" in card.text


async def test_vader_json_includes_library_keys(services):
    result = await analyze_fields(services, text="nice one", engine="VADER")
    assert [result[key] for key in ("neg", "neu", "pos", "compound")] == [0, 0.263, 0.737, 0.4215]


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"engine": "bert"}, "one of model, vader"),
        ({"threshold": 2}, "0 to 1"),
        ({"threshold": "x"}, "number"),
    ],
)
def test_parse_query_rejects_invalid_options(options, expected_message):
    with pytest.raises(UserError, match=expected_message):
        ANALYSIS.parse_query({"text": "hi", **options})


@pytest.mark.parametrize("engine", ["wordlist", "svm"])
def test_parse_query_ignores_file_paths_in_fields(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = dict.fromkeys(("source", "path", "train", "word_lists", "word_lists_dir"), str(tmp_path))
    with pytest.raises(UserError, match="PIZZABOT_"):
        ANALYSIS.parse_query({"text": "hi", "engine": engine, **paths})


async def test_wordlist_engine_reloads_edited_configured_lists(services, tmp_path, monkeypatch):
    monkeypatch.setenv("PIZZABOT_WORD_LISTS_DIR", str(tmp_path))
    (tmp_path / "positive-words.txt").write_text("; cheesy is a comment\r\ncrisp\r\n")
    (tmp_path / "negative-words.txt").write_text("soggy\n")
    assert (await analyze_fields(services, text="cheesy", engine="wordlist"))["stars"] == 3
    (tmp_path / "positive-words.txt").write_text("cheesy\n")
    assert (await analyze_fields(services, text="cheesy", engine="wordlist"))["stars"] == 5
