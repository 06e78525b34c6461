"""Refits the odds regression on the operator's requests, with the shipped weights as the prior."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.evaluation.metrics import Metric, Outcomes, compute_auc
from models.odds.dataset import OUTCOME_COLUMNS, LabelledRequest, Sample, get_labels, stack_vectors
from models.odds.fit import fit_head
from models.odds.load import HEAD_FILE, NEIGHBORS_FILE, load_head, pack_head, pack_neighbor_index
from models.retraining.contract import Example, Fields, Files, Retrainer
from models.weights import Weights


class OddsRetrainer(Retrainer[bool, Sample]):
    """Replaces the head and extends the neighbor index. The request classifier is unchanged."""

    metric = Metric("AUC", compute_auc)
    baseline_name = "The same odds for all"
    label_columns = OUTCOME_COLUMNS

    def parse_example(self, fields: Fields) -> Example[bool]:
        request = LabelledRequest.from_fields(fields)
        return Example(request.query.full_text, request.succeeded, request)

    def encode_examples(self, examples: Sequence[Example[bool]]) -> list[Sample]:
        return [example.details.encode_sample(self.shipped.load_encoder()) for example in examples]

    def fit(self, rows: Sequence[Sample]) -> Files:
        head = replace(fit_head(rows, load_head(self.shipped)), own_requests=len(rows))
        neighbor_index = pack_neighbor_index(stack_vectors(rows), get_labels(rows) > 0, self.shipped)
        return {HEAD_FILE: pack_head(head), NEIGHBORS_FILE: neighbor_index}

    def score_model(self, weights: Weights, rows: Sequence[Sample]) -> Outcomes:
        head = load_head(weights)
        return np.column_stack([[head.compute_logit(row.features) for row in rows], get_labels(rows)])

    def score_baseline(self, train_rows: Sequence[Sample], test_rows: Sequence[Sample]) -> Outcomes:
        return np.column_stack([np.zeros(len(test_rows)), get_labels(test_rows)])
