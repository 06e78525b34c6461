import pytest

from tests.support.chat import get_card_text


@pytest.mark.parametrize(
    ("text", "topic", "phrase"),
    [
        ("Our striker scored twice in the cup final", "Sports", "striker"),
        ("This sourdough recipe needs far more olive oil", "Food & Dining", "sourdough"),
    ],
)
async def test_topics_card_shows_three_topics_and_key_phrases(chat, text, topic, phrase):
    card = await chat.run_command("topics", text=text)
    ranked, phrases = card.fields
    assert (card.title, len(ranked.bars)) == (topic, 3)
    assert phrase in phrases.text


@pytest.mark.parametrize("text", ["ok", "lol", "hahaha yeahhh"])
async def test_text_without_content_words_has_no_topic(chat, text):
    assert (await chat.run_command("topics", text=text)).title == "No clear topic"


async def test_user_labels_replace_the_model_labels(chat):
    card = await chat.run_command(
        "topics", text="I was charged twice this month", labels="bug, billing, feature request"
    )
    assert card.title == "billing"
    assert sum(bar.share for bar in card.fields[0].bars) == pytest.approx(1, abs=0.001)


async def test_card_shows_every_user_label(chat):
    labels = ["bug", "billing", "feature request", "praise", "spam", "login"]
    card = await chat.run_command("topics", text="I was charged twice this month", labels=",".join(labels))
    assert sorted(bar.label for bar in card.fields[0].bars) == sorted(labels)


async def test_single_distinct_label_is_rejected(chat):
    assert "at least two" in get_card_text(await chat.run_command("topics", text="hello", labels="bug, Bug"))
