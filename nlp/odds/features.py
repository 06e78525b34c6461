"""Feature extraction for a pizza request, shared by training and inference."""

import re
from dataclasses import dataclass
from itertools import pairwise
from math import log, log1p, nan
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nlp.encoder import Encoder, Vectors
from nlp.odds.patterns import PHRASE_PATTERNS, PICTURE_URL, STYLE_PATTERNS
from nlp.odds.phrases import find_phrases
from nlp.odds.preprocessing import (
    REQUEST_TAG,
    WORD,
    mask_edit_notes,
    mask_forum_markup,
    mask_padding,
    normalize_text,
)
from nlp.odds.types import Factor, OddsQuery
from nlp.text.span import Span

type FloatArray = NDArray[np.float64]
type TermHashes = NDArray[np.uint32]

SIGNALS: tuple[str, ...] = (Factor.LENGTH, Factor.PICTURE, *PHRASE_PATTERNS, *STYLE_PATTERNS, "paragraphs")
# Values above these caps had no further effect in the training data.
ACCOUNT_DETAIL_CAPS = {Factor.ACCOUNT_AGE: 7, Factor.KARMA: 100, Factor.FORUM_ACTIVITY: 30}
ACCOUNT_DETAILS = tuple(ACCOUNT_DETAIL_CAPS)
MAX_DISTINCT_WORDS = 140
MAX_MENTIONS = 3
MAX_PARAGRAPHS = 6
MAX_ENCODER_WINDOWS = 3  # Bounds the tokens, of which a text within `MAX_WORDS` can have thousands.
_EXCESS_PUNCTUATION = re.compile(r"(?<=[^\w\s]{8})[^\w\s]+")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")


@dataclass(frozen=True, slots=True)
class Features:
    """The numeric inputs of the regression."""

    signals: FloatArray  # In the order of `SIGNALS`.
    terms: TermHashes  # Unigrams and bigrams, hashed so that the weight files contain no text.
    vector: Vectors
    details: FloatArray  # In the order of `ACCOUNT_DETAILS`; NaN if unknown.


@dataclass(frozen=True, slots=True)
class ParsedRequest:
    """A request's features, with the text spans that explain them."""

    features: Features
    phrases: dict[Factor, tuple[Span, ...]]  # Only the factors that are present.
    negated_factors: set[Factor]
    words: list[str]  # The unmasked words, in lowercase.
    ignored_word_count: int
    has_request_tag: bool
    text: str  # Masked and normalized.
    cased_text: str  # Masked, but with its original case and its negated phrases.
    token_offsets: NDArray[np.int64]
    token_projections: FloatArray  # Each token's part of the embedding's product with `vector_weights`.


def parse_request(
    query: OddsQuery, encoder: Encoder, vector_weights: FloatArray | None = None
) -> ParsedRequest:
    """Extract the features of `query`. `vector_weights` is required only for `token_projections`."""
    original_text = mask_edit_notes(query)
    cased_text = mask_padding(mask_forum_markup(original_text))
    matches = find_phrases(normalize_text(cased_text))
    text, phrases = matches.masked_text, dict(matches.spans)
    words = WORD.findall(text)

    paragraph_count = sum(len(paragraph.split()) > 2 for paragraph in _PARAGRAPH_BREAK.split(text))
    signal_values: dict[str, float] = {
        Factor.LENGTH: compute_length_signal(len(set(words))),
        **{factor: _compute_phrase_signal(spans, text) for factor, spans in phrases.items()},
        **{name: bool(pattern.search(cased_text)) for name, pattern in STYLE_PATTERNS.items()},
        "paragraphs": min(paragraph_count, MAX_PARAGRAPHS),
    }
    if picture := PICTURE_URL.search(original_text):
        phrases[Factor.PICTURE], signal_values[Factor.PICTURE] = (Span(*picture.span()),), 1

    encoder_text = _EXCESS_PUNCTUATION.sub(lambda match: " " * len(match[0]), text)
    token_vectors, token_offsets = encoder.embed_tokens(encoder_text, MAX_ENCODER_WINDOWS)
    token_vectors /= np.linalg.norm(token_vectors.sum(axis=0))

    features = Features(
        signals=np.array([signal_values.get(name, 0) for name in SIGNALS], np.float64),
        terms=hash_terms(words),
        vector=token_vectors.sum(axis=0),
        details=_scale_account_details(query),
    )
    ignored_word_count = max(len(WORD.findall(mask_forum_markup(query.full_text))) - len(words), 0)
    has_request_tag = bool(REQUEST_TAG.search(original_text))
    return ParsedRequest(
        features,
        phrases,
        matches.negated_factors,
        words,
        ignored_word_count,
        has_request_tag,
        text,
        cased_text,
        token_offsets,
        np.zeros(len(token_offsets))
        if vector_weights is None
        else token_vectors @ vector_weights.astype(np.float32),
    )


def compute_length_signal(distinct_word_count: int) -> float:
    """Return the log-scaled length feature, capped so that padding cannot raise it."""
    return log(20 + min(distinct_word_count, MAX_DISTINCT_WORDS))


def _compute_phrase_signal(spans: tuple[Span, ...], text: str) -> float:
    """Return the square root of the number of distinct mentions, up to `MAX_MENTIONS`."""
    return float(min(len({span.extract_text(text) for span in spans}), MAX_MENTIONS) ** 0.5)


def hash_terms(words: list[str]) -> TermHashes:
    """Return the sorted, distinct hashes of the unigrams and bigrams of `words`."""
    terms = [*words, *map(" ".join, pairwise(words))]
    return np.unique(np.array([crc32(term.encode()) for term in terms], np.uint32))


def _scale_account_details(query: OddsQuery) -> FloatArray:
    values = (query.account_age_days, query.karma, query.forum_activity)
    return np.array(
        [
            nan if value is None else log1p(min(max(value, 0), cap))
            for value, cap in zip(values, ACCOUNT_DETAIL_CAPS.values(), strict=True)
        ]
    )
