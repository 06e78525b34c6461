"""Conditions under which a prediction is unreliable."""

from enum import StrEnum

from nlp.text.language import is_non_english
from nlp.text.markup import mask_markup


class InputWarning(StrEnum):
    """The reason why a model cannot analyze a text."""

    NO_WORDS = "no_words"
    NOT_ENGLISH = "not_english"
    NOT_A_REQUEST = "not_a_request"
    NO_TOPIC = "no_topic"


def check_input(text: str) -> tuple[InputWarning, ...]:
    """Return the warnings about `text` that apply to every feature."""
    masked_text = mask_markup(text)
    if not any(map(str.isalpha, masked_text)):
        return (InputWarning.NO_WORDS,)
    return (InputWarning.NOT_ENGLISH,) if is_non_english(masked_text) else ()
