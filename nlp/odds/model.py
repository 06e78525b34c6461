"""The odds model: probability, attributions, suggestions and nearest neighbors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from nlp.encoder import Encoder, Vectors, normalize_vectors
from nlp.odds.attribution import build_highlights, compute_reasons
from nlp.odds.features import parse_request
from nlp.odds.head import Head
from nlp.odds.patterns import STORY_FACTORS
from nlp.odds.request_classifier import RequestClassifier
from nlp.odds.rules import find_rule_violations
from nlp.odds.suggestions import SuggestionRanker
from nlp.odds.types import NeighborOutcomes, Odds, OddsQuery
from nlp.text.input_warnings import InputWarning, check_input

NEIGHBOR_COUNT = 20


class NeighborIndex:
    """Embeddings and outcomes of training requests. The parameter names are the keys of its weight file."""

    def __init__(self, vectors: NDArray[np.int8], succeeded: NDArray[np.bool_]) -> None:
        self._vectors, self._succeeded = normalize_vectors(vectors.astype(np.float32)), succeeded

    def count_outcomes(self, vector: Vectors) -> NeighborOutcomes:
        """Count the successes among the `NEIGHBOR_COUNT` requests nearest to `vector` by cosine."""
        count = min(NEIGHBOR_COUNT, len(self._vectors))
        indices = np.argpartition(self._vectors @ vector, -count)[-count:]
        return NeighborOutcomes(count, int(self._succeeded[indices].sum()))


class OddsModel:
    """Predicts and explains the success probability of pizza requests."""

    def __init__(
        self, encoder: Encoder, head: Head, classifier: RequestClassifier, neighbor_index: NeighborIndex
    ) -> None:
        self._encoder, self._head = encoder, head
        self._classifier, self._neighbor_index = classifier, neighbor_index
        self._suggestion_ranker = SuggestionRanker(head, encoder)

    def predict(self, queries: Sequence[OddsQuery]) -> list[Odds]:
        """Return one result per query."""
        return [self._predict_query(query) for query in queries]

    def _predict_query(self, query: OddsQuery) -> Odds:
        head, request = self._head, parse_request(query, self._encoder, self._head.vector_weights)
        warnings = check_input(query.full_text)
        if not (warnings or self._classifier.is_request(request)):
            warnings = (InputWarning.NOT_A_REQUEST,)
        logit = head.compute_logit(request.features)
        if warnings:  # Clamp to the first percentile, whichever phrases the text contains.
            logit = min(logit, head.percentiles[0, 0])
        reasons = compute_reasons(head, request, logit)
        return Odds(
            probability=float(expit(logit)),
            base_rate=head.base_rate,
            percentile=head.compute_percentile(logit, request.features.details),
            reasons=reasons,
            highlights=build_highlights(reasons),
            stories=tuple(
                story for story, factors in STORY_FACTORS.items() if request.phrases.keys() & factors
            ),
            suggestions=() if warnings else self._suggestion_ranker.suggest_edits(request, reasons),
            rule_violations=find_rule_violations(query.full_text),
            neighbors=self._neighbor_index.count_outcomes(request.features.vector),
            ignored_word_count=request.ignored_word_count,
            operator_request_count=head.own_requests,
            warnings=warnings,
        )
