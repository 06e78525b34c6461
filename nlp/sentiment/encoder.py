"""Runs the fine-tuned encoder on texts of any length."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, batched, chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from nlp.sentiment.sentences import MAX_SENTENCES, split_sentences
from nlp.sentiment.tokens import WINDOW_TOKENS, ChatTokenizer, Tokens
from nlp.sentiment.words import Word
from nlp.text.span import Span

type Floats = NDArray[np.float32]

MAX_BATCH_WINDOWS = 16  # Larger batches exceed the CPU cache and are no faster.


@dataclass(frozen=True)
class SentimentEncoding:
    """A text's pooled vector, and the terms of that weighted mean. Special tokens count only in `vector`."""

    vector: Floats  # Zero for a text without tokens.
    words: list[Word]  # Per token: the word that contains it.
    token_vectors: Floats
    token_weights: Floats

    def average_span(self, span: Span) -> Floats:
        """Return the weighted mean vector of the tokens that start in `span`; zero if there are none."""
        start, end = _find_token_index(self.words, span.start), _find_token_index(self.words, span.end)
        weights = self.token_weights[start:end]
        vector: Floats = weights @ self.token_vectors[start:end] / (weights.sum() or 1)
        return vector


class SentimentEncoder:
    """Splits a text into windows of at most `WINDOW_TOKENS` tokens and pools their token vectors."""

    def __init__(self, session: InferenceSession, tokenizer: ChatTokenizer) -> None:
        self._session, self._tokenizer = session, tokenizer
        self._width: int = session.get_outputs()[0].shape[-1]

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """Return one pooled vector per text."""
        return np.array([encoding.vector for encoding in self.iter_encodings(texts)])

    def iter_encodings(
        self, texts: Sequence[str], *, by_sentence: bool = False
    ) -> Iterator[SentimentEncoding]:
        """Yield the encoding of each text. Windows are batched across texts, which changes no value.

        Each sentence starts a new window if `by_sentence` is true or the text exceeds one window.
        """
        tokenized_texts = list(map(self._tokenizer.tokenize_text, texts))
        text_windows = [
            list(_iter_windows(text, tokens, by_sentence=by_sentence))
            for text, tokens in zip(texts, tokenized_texts, strict=True)
        ]
        outputs = self._iter_window_outputs(chain.from_iterable(text_windows))
        for tokens, windows in zip(tokenized_texts, text_windows, strict=True):
            yield self._combine_windows(tokens.words, list(islice(outputs, len(windows))))

    def _iter_window_outputs(self, windows: Iterable[list[int]]) -> Iterator[tuple[Floats, Floats]]:
        """Yield each window's token vectors and unnormalized weights, including its special tokens."""
        for batch in batched(
            map(self._tokenizer.add_special_tokens, windows), MAX_BATCH_WINDOWS, strict=False
        ):
            lengths = list(map(len, batch))
            inputs = {
                "ids": np.fromiter(chain.from_iterable(batch), np.int64),
                "positions": np.fromiter(chain.from_iterable(map(range, lengths)), np.int64),
                "lengths": np.array(lengths, np.int64),
            }
            vectors, log_weights = self._session.run(None, inputs)
            for start, end in pairwise(accumulate(lengths, initial=0)):
                yield vectors[start:end], np.exp(log_weights[start:end])

    def _combine_windows(self, words: list[Word], outputs: list[tuple[Floats, Floats]]) -> SentimentEncoding:
        if not outputs:
            empty = np.empty((0, self._width), np.float32)
            return SentimentEncoding(empty.sum(axis=0), words, empty, empty.sum(axis=1))
        weight_sum = sum(float(weights.sum()) for _, weights in outputs)
        return SentimentEncoding(
            np.sum([weights @ vectors for vectors, weights in outputs], axis=0) / weight_sum,
            words,
            np.concatenate([vectors[1:-1] for vectors, _ in outputs]),
            np.concatenate([weights[1:-1] for _, weights in outputs]) / weight_sum,
        )


def _iter_windows(text: str, tokens: Tokens, *, by_sentence: bool) -> Iterator[list[int]]:
    spans = split_sentences(text, MAX_SENTENCES) if by_sentence or len(tokens.ids) > WINDOW_TOKENS else []
    boundaries = [0, *(_find_token_index(tokens.words, span.start) for span in spans[1:]), len(tokens.ids)]
    for start, end in pairwise(boundaries):
        if start < end:  # A sentence of only a link or code has no tokens.
            window_size = math.ceil((end - start) / math.ceil((end - start) / WINDOW_TOKENS))
            yield from map(list, batched(tokens.ids[start:end], window_size, strict=False))


def _find_token_index(token_words: list[Word], offset: int) -> int:
    """Return the index of the first token whose word starts at or after the character `offset`."""
    return bisect_left(token_words, offset, key=lambda word: word.start)
