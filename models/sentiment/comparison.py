"""Evaluates every engine on the same labelled file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import override

from sklearn.model_selection import StratifiedKFold

from common.files import ReadOptions
from models.retraining.contract import Example
from models.retraining.evaluation import ProgressCallback, run_evaluation
from models.retraining.results import Evaluation
from models.sentiment.classic import load_classic_scorer
from models.sentiment.engine_metrics import EngineMetrics, compute_engine_metrics
from models.sentiment.retrain import EncodedRow, SentimentRetrainer
from models.sentiment.weight_files import load_head
from models.weights import Weights
from nlp.sentiment.svm import SvmScorer
from nlp.sentiment.types import Engine, EngineSource, Label, Sentiment

FOLD_COUNT = 5


@dataclass(frozen=True)
class Comparison:
    """The metrics of each engine on one set of rows."""

    label_counts: dict[Label, int]
    majority_label: Label
    baseline: EngineMetrics  # Of always predicting `majority_label`.
    engines: dict[Engine, EngineMetrics]


class _RecordingRetrainer(SentimentRetrainer):
    """Records the rows that `run_evaluation` encodes, so that each is encoded once."""

    def __init__(self, shipped: Weights) -> None:
        super().__init__(shipped)
        self.examples: list[Example[Label]] = []
        self.rows: list[EncodedRow] = []

    @override
    def encode_examples(self, examples: Sequence[Example[Label]]) -> list[EncodedRow]:
        rows = super().encode_examples(examples)
        self.examples += examples
        self.rows += rows
        return rows


def compare_engines(
    weights: Weights,
    path: Path,
    read_options: ReadOptions,
    word_lists: EngineSource | None,
    report_progress: ProgressCallback,
) -> tuple[Evaluation, list[Comparison]]:
    """Return the model's evaluation on the file at `path`, and the comparison of all engines.

    A file with neutral rows yields two comparisons: with them and without.
    """
    scorers = {engine: load_classic_scorer(engine) for engine in (Engine.VADER, Engine.VADER_SENTENCES)}
    if word_lists:
        scorers[Engine.WORDLIST] = load_classic_scorer(Engine.WORDLIST, word_lists)
    retrainer = _RecordingRetrainer(replace(weights, override_files={}))
    evaluation = run_evaluation(retrainer, path, read_options, weights.override_files, report_progress)
    examples = retrainer.examples

    head = load_head(weights)
    results = {Engine.MODEL: [head.score_vector(row.vector) for row in retrainer.rows]}
    for engine, scorer in scorers.items():
        report_progress(1.0, f"Running {engine}")
        results[engine] = [scorer.score_text(example.text) for example in examples]

    report_progress(1.0, "Cross-validating the SVM")
    subsets = [list(range(len(examples)))]
    polar_indices = [index for index, example in enumerate(examples) if example.label is not Label.NEUTRAL]
    if 0 < len(polar_indices) < len(examples):
        subsets.append(polar_indices)
    return evaluation, [
        _build_comparison(
            [examples[index] for index in indices],
            {
                engine: [engine_results[index] for index in indices]
                for engine, engine_results in results.items()
            },
        )
        for indices in subsets
    ]


def _build_comparison(examples: list[Example[Label]], results: dict[Engine, list[Sentiment]]) -> Comparison:
    true_labels = [example.label for example in examples]
    counts = Counter(true_labels)
    if Label.NEGATIVE in counts and Label.POSITIVE in counts and min(counts.values()) >= FOLD_COUNT:
        results = results | {
            Engine.SVM: _predict_out_of_fold([example.text for example in examples], true_labels)
        }
    ((majority_label, _),) = counts.most_common(1)
    baseline_result = Sentiment(majority_label, list(Label).index(majority_label) - 1)
    return Comparison(
        {label: counts[label] for label in Label if label in counts},
        majority_label,
        compute_engine_metrics(true_labels, [baseline_result] * len(true_labels)),
        {
            engine: compute_engine_metrics(true_labels, engine_results)
            for engine, engine_results in results.items()
        },
    )


def _predict_out_of_fold(texts: list[str], labels: list[Label]) -> list[Sentiment]:
    """Score each text with an SVM trained on the other folds."""
    results: dict[int, Sentiment] = {}
    for train_indices, test_indices in StratifiedKFold(FOLD_COUNT, shuffle=True, random_state=0).split(
        texts, labels
    ):
        scorer = SvmScorer(
            [texts[index] for index in train_indices], [labels[index] for index in train_indices]
        )
        results.update(
            zip(test_indices, scorer.score_texts([texts[index] for index in test_indices]), strict=True)
        )
    return [results[index] for index in range(len(texts))]
