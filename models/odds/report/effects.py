"""Odds ratios of terms, selected on one part of the rows and tested on the other."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp, log, sqrt

from models.odds.dataset import Indices
from models.retraining.results import Estimate

MAX_EFFECTS = 10  # In each direction.
MIN_DOCUMENT_FREQUENCY = 5
EFFECT_PRIOR_STDDEV = 0.2  # Of the true log odds ratios.
Z_TWO_SIDED, Z_ONE_SIDED = 1.96, 1.645  # Critical values at the 95% level.


class Replication(StrEnum):
    """The result of testing an effect on the held-out rows."""

    HOLDS = "holds"
    UNSURE = "unsure"  # Same sign, but not significant.
    FAILS = "fails"


@dataclass(frozen=True)
class Effect:
    """A term's counts and odds ratio over all rows."""

    term: str
    success_count: int
    failure_count: int
    odds_ratio: Estimate
    replication: Replication


@dataclass(frozen=True)
class Effects:
    """The strongest effects in each direction."""

    positive: list[Effect]
    negative: list[Effect]

    def rename_terms(self, get_names: Callable[[set[str]], Mapping[str, str]]) -> Effects:
        """Return a copy with each term replaced by its entry in `get_names(terms)`."""
        groups = (self.positive, self.negative)
        names = get_names({effect.term for group in groups for effect in group})
        return Effects(*([replace(effect, term=names[effect.term]) for effect in group] for group in groups))


@dataclass(frozen=True)
class _TermCounts:
    """Document frequencies by outcome."""

    successes: Counter[str]
    failures: Counter[str]
    success_total: int
    failure_total: int

    def __add__(self, other: _TermCounts) -> _TermCounts:
        return _TermCounts(
            self.successes + other.successes,
            self.failures + other.failures,
            self.success_total + other.success_total,
            self.failure_total + other.failure_total,
        )

    def compute_log_odds_ratio(self, term: str) -> tuple[float, float]:
        """Return the estimate and its standard error, with the Haldane-Anscombe correction."""
        successes, failures = self.successes[term], self.failures[term]
        cells = (successes, failures, self.success_total - successes, self.failure_total - failures)
        a, b, c, d = (cell + 0.5 for cell in cells)
        return log(a * d / (b * c)), sqrt(1 / a + 1 / b + 1 / c + 1 / d)


def find_effects(
    get_terms: Callable[[int], Iterable[str]],
    succeeded: Sequence[bool],
    train_indices: Indices,
    test_indices: Indices,
) -> Effects:
    """Select terms on `train_indices` and test them on `test_indices`. `get_terms` takes a row index."""

    def count_terms(indices: Indices) -> _TermCounts:
        counts, totals = (Counter[str](), Counter[str]()), [0, 0]
        for index in indices.tolist():
            counts[not succeeded[index]].update(set(get_terms(index)))
            totals[not succeeded[index]] += 1
        return _TermCounts(*counts, *totals)

    train_counts, test_counts = count_terms(train_indices), count_terms(test_indices)
    total_counts = train_counts + test_counts
    # Shrinkage by the standard error keeps both rare outliers and the most frequent words from leading.
    shrunk_ratios = {}
    for term, count in sorted((train_counts.successes + train_counts.failures).items()):
        if count >= MIN_DOCUMENT_FREQUENCY:
            ratio, standard_error = train_counts.compute_log_odds_ratio(term)
            shrunk_ratios[term] = ratio / (1 + (standard_error / EFFECT_PRIOR_STDDEV) ** 2)

    def select_effects(sign: int) -> list[Effect]:
        terms = [term for term, ratio in shrunk_ratios.items() if sign * ratio > 0]
        terms.sort(key=lambda term: -abs(shrunk_ratios[term]))
        return [_build_effect(term, sign, total_counts, test_counts) for term in terms[:MAX_EFFECTS]]

    return Effects(select_effects(+1), select_effects(-1))


def _build_effect(term: str, sign: int, total_counts: _TermCounts, test_counts: _TermCounts) -> Effect:
    ratio, standard_error = total_counts.compute_log_odds_ratio(term)
    margin = Z_TWO_SIDED * standard_error
    odds_ratio = Estimate(exp(ratio), exp(ratio - margin), exp(ratio + margin))
    test_ratio, test_standard_error = test_counts.compute_log_odds_ratio(term)
    if not test_counts.successes[term] + test_counts.failures[term]:
        replication = Replication.UNSURE
    elif sign * test_ratio > Z_ONE_SIDED * test_standard_error:
        replication = Replication.HOLDS
    else:
        replication = Replication.UNSURE if sign * test_ratio > 0 else Replication.FAILS
    return Effect(term, total_counts.successes[term], total_counts.failures[term], odds_ratio, replication)
