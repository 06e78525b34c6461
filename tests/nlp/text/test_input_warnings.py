import pytest

from nlp.text.input_warnings import InputWarning, check_input


@pytest.mark.parametrize(
    "text",
    [
        "no tengo dinero para comer hoy",
        "die Pizza war kalt und teuer",
        "c'est vraiment nul",
        "muito obrigado pela ajuda",
        "hôm nay tôi rất vui",
        "сегодня отличный день",
        "今日はとても楽しかった",
        "<@123> was machst du am Wochenende https://example.com/the/weekend",
    ],
)
def test_check_input_flags_other_languages(text):
    assert check_input(text) == (InputWarning.NOT_ENGLISH,)


@pytest.mark.parametrize(
    "text",
    [
        "gg ez",
        "mid",
        "pepperoni pizza",
        "no cap fr fr",
        "sudo apt install nginx",
        "the café's crème brûlée was great",
        "𝐠𝐫𝐞𝐚𝐭 𝐰𝐨𝐫𝐤",
        "ha ha ha ha ha ha ha ha ha ha",
        r"meh ¯\_(ツ)_/¯",
        "Real Madrid beat Atletico",
    ],
)
def test_check_input_accepts_informal_english(text):
    assert check_input(text) == ()


@pytest.mark.parametrize("text", ["🍕🍕", "https://example.com/a", "<@123> 42", "```print(1)```"])
def test_check_input_flags_text_without_words(text):
    assert check_input(text) == (InputWarning.NO_WORDS,)
