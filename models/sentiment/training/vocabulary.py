"""Extends the base encoder's vocabulary with emoji and with lexicon words that it lacks."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import emoji
from tokenizers import Tokenizer
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from nlp.sentiment.words import IDENTITY

DATA_DIRECTORY = Path(__file__).parent / "data"
EMOJI_VALENCE = 2.4  # On VADER's scale of -4 to 4.


@dataclass(frozen=True)
class Vocabulary:
    """An extended tokenizer and the data that initializes its embeddings."""

    tokenizer: Tokenizer
    base_token_ids: list[list[int]]  # Per added token: the base tokens that initialize its embedding.
    token_features: list[
        tuple[float, float, float]
    ]  # Per token: positive valence, negative valence, is emoji.


def load_emoji_table() -> dict[str, Any]:
    """Return the contents of `data/emoji.toml`."""
    return tomllib.loads((DATA_DIRECTORY / "emoji.toml").read_text("utf-8"))


def load_emoji_valences() -> dict[str, float]:
    """Return the valence of every single-character emoji; 0 if it is not listed."""
    table = load_emoji_table()
    return (
        {symbol: 0.0 for symbol in emoji.EMOJI_DATA if len(symbol) == 1}
        | dict.fromkeys(table["positive"], EMOJI_VALENCE)
        | dict.fromkeys(table["negative"], -EMOJI_VALENCE)
    )


def load_word_valences() -> dict[str, float]:
    """Return the valence of each alphabetic word of VADER's lexicon that has three letters or more."""
    lexicon = SentimentIntensityAnalyzer().lexicon
    return {word: valence for word, valence in lexicon.items() if word.isalpha() and len(word) > 2}


def extend_vocabulary(base_tokenizer: Tokenizer) -> Vocabulary:
    """Add `IDENTITY`, the emoji and the lexicon words to `base_tokenizer`."""
    base_tokenizer.no_padding()
    base_tokenizer.no_truncation()
    emoji_valences, word_valences = load_emoji_valences(), load_word_valences()
    descriptions = (
        {IDENTITY: "local"}
        | {symbol: emoji.demojize(symbol).strip(":").replace("_", " ") for symbol in emoji_valences}
        | {word: word for word in word_valences if word.islower()}
    )

    definition = json.loads(base_tokenizer.to_str())
    token_ids = definition["model"]["vocab"]
    added_tokens = [token for token in descriptions if token not in token_ids]
    token_ids |= {token: token_id for token_id, token in enumerate(added_tokens, len(token_ids))}
    valences = {token: valence / 4 for token, valence in (word_valences | emoji_valences).items()}
    return Vocabulary(
        Tokenizer.from_str(json.dumps(definition)),
        [base_tokenizer.encode(descriptions[token], add_special_tokens=False).ids for token in added_tokens],
        [
            (max(valences.get(token, 0), 0), max(-valences.get(token, 0), 0), float(token in emoji_valences))
            for token in sorted(token_ids, key=token_ids.get)
        ],
    )
