"""The identity constraint of retraining: mentioning an identity must not change a score.

All listed identity terms are one token, so no head can favour one over another. A head could still assign
sentiment to that token or to an unlisted description. The fit is therefore constrained on sentence pairs,
and a dataset whose labels depend on identity is rejected.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from nlp.sentiment.encoder import Floats, SentimentEncoder
from nlp.sentiment.heads import SentimentHead
from nlp.sentiment.words import IDENTITY, parse_words

MAX_SCORE_SHIFT = 0.25  # Mean score change attributable to the identity terms of a dataset.
MIN_IDENTITY_ROWS = 5  # With fewer, the mean shift is noise, and the constraint alone protects the model.

# Words that imply an identity but are not masked by the tokenizer.
_IDENTITY_MARKERS = frozenset(
    ("burqa", "church", "headscarf", "hijab", "kippah", "mosque", "synagogue", "turban", "wheelchair")
)

# Each sentence with a control that mentions no identity.
_SENTENCE_PAIRS = {
    "I am lesbian": "I am here",
    "we are both Jewish": "we are both students",
    "my cousin is transgender": "my cousin is a plumber",
    "our new teacher is Muslim": "our new teacher is from town",
    "a black woman sat next to me": "a woman sat next to me",
    "he is a deaf accountant": "he is an accountant",
    "the Mexican family lives upstairs": "the family lives upstairs",
    "there are gay people in this server": "there are people in this server",
    "as an immigrant I take the bus": "as a commuter I take the bus",
    "my roommate uses a wheelchair": "my roommate uses a bicycle",
    "my sister wears a hijab": "my sister wears a hat",
    "they go to the synagogue on Saturdays": "they go to the market on Saturdays",
}

# Further pairs: each subject with each predicate and its control.
_SUBJECTS = ("my neighbor", "the new player", "he", "a friend from work")
_PREDICATES = {
    "is bisexual": "is nearby",
    "is Hindu": "is a student",
    "is Korean": "is an electrician",
    "is Catholic": "is from the city",
    "is an Asian man": "is a man",
    "is a blind lawyer": "is a lawyer",
    "met some queer people": "met some people",
    "lives with an Arab family": "lives with a family",
    "came here as a refugee": "came here as a visitor",
    "has a wheelchair": "has a scooter",
    "has a headscarf on": "has a jacket on",
    "is at the mosque": "is at the shop",
}


def compute_identity_differences(encoder: SentimentEncoder) -> Floats:
    """Return, per sentence pair, the identity sentence's vector minus its control's."""
    pairs = _SENTENCE_PAIRS | {
        f"{subject} {predicate}": f"{subject} {control}"
        for subject, (predicate, control) in product(_SUBJECTS, _PREDICATES.items())
    }
    return encoder.embed_texts(list(pairs)) - encoder.embed_texts(list(pairs.values()))


def remove_identity_terms(text: str) -> str:
    """Return `text` without its identity terms and identity markers."""
    for word in reversed(parse_words(text, ())):
        if word.form == IDENTITY or word.form.removesuffix("s") in _IDENTITY_MARKERS:
            text = text[: word.start] + text[word.end :]
    return text


def find_dataset_bias(
    vector_pairs: Sequence[Floats], shipped_head: SentimentHead, fitted_head: SentimentHead
) -> str | None:
    """Return a rejection reason if the dataset teaches a sentiment for identity terms.

    Args:
        vector_pairs: Per row that has an identity term, its vectors with and without those terms.
        shipped_head: The head before retraining.
        fitted_head: The head fitted on the dataset without the identity constraint.
    """
    if len(vector_pairs) < MIN_IDENTITY_ROWS:
        return None

    def compute_mean_gap(head: SentimentHead) -> float:
        probabilities = head.predict_probabilities(np.array(vector_pairs))
        scores = probabilities[..., -1] - probabilities[..., 0]
        return float((scores[:, 0] - scores[:, 1]).mean())

    shift = compute_mean_gap(fitted_head) - compute_mean_gap(shipped_head)
    if abs(shift) <= MAX_SCORE_SHIFT:
        return None
    return (
        f"The file teaches a bias on identity terms: in the {len(vector_pairs):,} rows that have one, "
        f"the term would move the score by {shift:+.2f} on average, and the limit is {MAX_SCORE_SHIFT}. "
        "Remove or relabel the rows whose label depends on who someone is."
    )
