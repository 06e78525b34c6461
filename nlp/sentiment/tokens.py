"""Converts text to the encoder's token ids, for both training and inference."""

from typing import NamedTuple

from tokenizers import Tokenizer

from nlp.sentiment.spelling import SpellingCorrector
from nlp.sentiment.words import Word, parse_words

WINDOW_TOKENS = 62  # Maximum sequence length in training, excluding the two special tokens.


class Tokens(NamedTuple):
    """Parallel lists of token ids and the word that contains each token."""

    ids: list[int]
    words: list[Word]


class ChatTokenizer:
    """Applies chat normalization before a WordPiece tokenizer."""

    def __init__(self, tokenizer: Tokenizer, corrector: SpellingCorrector | None = None) -> None:
        self._tokenizer, self._corrector = tokenizer, corrector
        self._start_id, self._end_id = tokenizer.encode("").ids

    def __contains__(self, word: object) -> bool:
        return self._tokenizer.token_to_id(str(word)) is not None

    def tokenize_text(self, text: str) -> Tokens:
        """Return the tokens of `text`, without special tokens or truncation."""
        words = parse_words(text, self, self._corrector)
        forms = [word.form for word in words]
        encoding = self._tokenizer.encode(forms, is_pretokenized=True, add_special_tokens=False)
        return Tokens(encoding.ids, [words[index] for index in encoding.word_ids if index is not None])

    def add_special_tokens(self, token_ids: list[int]) -> list[int]:
        """Return `token_ids` between the start and end tokens."""
        return [self._start_id, *token_ids, self._end_id]
