"""Rebuilds the shipped food weights."""

from collections.abc import Sequence
from pathlib import Path

from models.food.corpus import find_common_words, iter_auxiliary_samples, iter_labelled_samples
from models.food.fit import Sample, fit_linear, fit_naive_bayes, serialize_classifiers
from nlp.food.classifiers import LinearClassifier, NaiveBayesClassifier
from nlp.food.cues import DENIAL_CUE_KINDS, OFFER_CUE_KINDS
from nlp.food.features import TEXT_WORD_PREFIX, UNKNOWN_FOOD_PREFIX, WORD_PREFIX

# The prior gives a cue that is rare in the training data the correct sign.
_CUE_PRIORS = {
    **dict.fromkeys(sorted(OFFER_CUE_KINDS), 2.0),
    **dict.fromkeys(sorted(DENIAL_CUE_KINDS), -3.0),
    **dict.fromkeys(("past", "ask", "question", "wish", "subject", "other_free", "canteen", "joke"), -1.0),
}
# Too few rows have these features to estimate them, so their penalty is high.
_STRONG_PRIORS = {f"unoffered {kind}": -2.5 for kind in ("canteen", "sale", "subject", "price")} | {
    "not called free charge": -4.5,
    "not called free housekeeping": -1.5,
}
# L2 penalties, selected by cross-validation.
_CUE_PENALTY, _CUE_PAIR_PENALTY, _WORD_PENALTY, _STRONG_PRIOR_PENALTY = 2.5, 6.0, 5.0, 8.0
_MAX_ITERATIONS = 400


def train_model(data_directory: Path, output_directory: Path) -> None:
    """Train on the public datasets in `data_directory` and write the weight files to `output_directory`."""
    samples = [sample for _, sample in iter_labelled_samples(data_directory)]
    samples += iter_auxiliary_samples(data_directory)
    for name, content in serialize_classifiers(
        *fit_classifiers(samples, find_common_words(data_directory))
    ).items():
        (output_directory / name).write_bytes(content)


def fit_classifiers(
    samples: Sequence[Sample], common_words: frozenset[str]
) -> tuple[LinearClassifier, NaiveBayesClassifier]:
    """Fit both classifiers. A word outside `common_words`, such as a person's name, gets no weight."""

    def get_l2_penalty(feature: str) -> float | None:
        if feature in _STRONG_PRIORS:
            return _STRONG_PRIOR_PENALTY
        if feature.startswith(UNKNOWN_FOOD_PREFIX):  # Only a retrain learns an operator's own words.
            return None
        if not feature.startswith((WORD_PREFIX, TEXT_WORD_PREFIX)):
            return _CUE_PAIR_PENALTY if feature.startswith("both") else _CUE_PENALTY
        symbols = feature.removeprefix(TEXT_WORD_PREFIX).removeprefix(WORD_PREFIX).split()
        is_common = all(
            symbol in common_words or symbol.isupper() or not symbol[0].isalnum() for symbol in symbols
        )
        return _WORD_PENALTY if is_common else None

    initial_weights = {f"cue {kind}": weight for kind, weight in _CUE_PRIORS.items()} | _STRONG_PRIORS
    return (
        fit_linear(samples, initial_weights, get_l2_penalty, _MAX_ITERATIONS),
        fit_naive_bayes(samples, NaiveBayesClassifier((0, 0), {}), common_words.__contains__),
    )
