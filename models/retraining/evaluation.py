"""Evaluates the serving model on a file, alone or against a model retrained on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from common.files import ReadOptions
from models.evaluation.splits import split_folds
from models.retraining.contract import Files, Retrainer
from models.retraining.dataset import KEY_BYTES, Dataset, read_dataset
from models.retraining.gate import BootstrapScore, get_rejection_reason
from models.retraining.results import Evaluation, RetrainEvaluation, RowCounts
from models.weights import Weights

MIN_ROWS = 20
TRAINING_KEYS_FILE = "rows.keys"  # in each version: the hash of every text that it was trained on
_BATCH_SIZE = 64
_PROGRESS_AFTER_ENCODING, _PROGRESS_AFTER_SCORING = 0.7, 0.95

type ProgressCallback = Callable[[float, str], None]


def _discard_progress(fraction: float, step: str) -> None:
    pass


def run_evaluation(
    retrainer: Retrainer[Any, Any],
    path: Path,
    options: ReadOptions | None = None,
    serving_files: Files | None = None,
    report_progress: ProgressCallback = _discard_progress,
) -> Evaluation:
    """Score the serving version, the shipped model and the baseline on every row, without fitting."""
    dataset = read_dataset(retrainer, path, options)
    rows = _encode_dataset(retrainer, dataset, report_progress, 1.0)

    def score_files(files: Files | None) -> BootstrapScore:
        return BootstrapScore(retrainer.metric, retrainer.score_model(_apply_files(retrainer, files), rows))

    return Evaluation(
        retrainer.metric.name,
        RowCounts(len(rows), len(rows), len(_find_trained_rows(dataset, serving_files)), dataset.skipped),
        retrainer.baseline_name,
        BootstrapScore(retrainer.metric, retrainer.score_baseline(rows, rows)).estimate_value(),
        serving=score_files(serving_files).estimate_value(),
        shipped=score_files(None).estimate_value() if serving_files else None,
    )


def evaluate_retrain(
    retrainer: Retrainer[Any, Any],
    path: Path,
    options: ReadOptions | None = None,
    serving_files: Files | None = None,
    report_progress: ProgressCallback = _discard_progress,
    content: bytes | None = None,
) -> RetrainEvaluation:
    """Cross-validate a retrain on `path` or `content`. If it passes the gate, fit it on every row."""
    report_progress(0.0, "Reading the file")
    dataset = read_dataset(retrainer, path, options, MIN_ROWS, content)
    rows = _encode_dataset(retrainer, dataset, report_progress, _PROGRESS_AFTER_ENCODING)
    trained_rows = _find_trained_rows(dataset, serving_files)
    # The serving version's training rows inflate its score, so they are tested only if too few others exist.
    excluded = trained_rows if len(rows) - len(trained_rows) >= MIN_ROWS else set()
    labels = {index: example.label for index, example in enumerate(dataset.examples) if index not in excluded}
    folds = split_folds(labels)
    serving = _apply_files(retrainer, serving_files)
    before, after, baseline = _run_cross_validation(retrainer, rows, folds, serving, report_progress)
    evaluation = RetrainEvaluation(
        retrainer.metric.name,
        RowCounts(len(rows), sum(map(len, folds)), len(trained_rows), dataset.skipped),
        retrainer.baseline_name,
        baseline.estimate_value(),
        before.estimate_value(),
        after.estimate_value(),
        after.estimate_gain(before),
        get_rejection_reason(before, after, baseline),
    )
    if evaluation.rejection_reason:
        return evaluation
    report_progress(_PROGRESS_AFTER_SCORING, "Fitting on all the rows")
    weights = _apply_files(retrainer, {**retrainer.fit(rows), TRAINING_KEYS_FILE: b"".join(dataset.keys)})
    if rejection_reason := retrainer.get_rejection_reason(weights):
        return replace(evaluation, rejection_reason=rejection_reason)
    return replace(
        evaluation, weights_summary=retrainer.describe_weights(weights), files=weights.override_files
    )


def _encode_dataset(
    retrainer: Retrainer[Any, Any], dataset: Dataset, report_progress: ProgressCallback, final_progress: float
) -> list[Any]:
    rows: list[Any] = []
    row_count = len(dataset.examples)
    for batch in batched(dataset.examples, _BATCH_SIZE, strict=False):
        report_progress(final_progress * len(rows) / row_count, f"Encoding {row_count:,} rows")
        rows += retrainer.encode_examples(batch)
    return rows


def _run_cross_validation(
    retrainer: Retrainer[Any, Any],
    rows: Sequence[Any],
    folds: list[list[int]],
    serving: Weights,
    report_progress: ProgressCallback,
) -> list[BootstrapScore]:
    """Return the scores of the serving model, the retrained model and the baseline, on the same rows."""
    retrained_outcomes, baseline_outcomes = [], []
    progress_per_fold = (_PROGRESS_AFTER_SCORING - _PROGRESS_AFTER_ENCODING) / len(folds)
    for fold_index, fold in enumerate(folds):
        progress = _PROGRESS_AFTER_ENCODING + fold_index * progress_per_fold
        report_progress(progress, f"Testing, {fold_index + 1} of {len(folds)}")
        test_indices = set(fold)
        train_rows = [row for index, row in enumerate(rows) if index not in test_indices]
        test_rows = [rows[index] for index in fold]
        retrained = _apply_files(retrainer, retrainer.fit(train_rows))
        retrained_outcomes.append(retrainer.score_model(retrained, test_rows))
        baseline_outcomes.append(retrainer.score_baseline(train_rows, test_rows))
    serving_outcomes = [retrainer.score_model(serving, [rows[index] for fold in folds for index in fold])]
    return [
        BootstrapScore(retrainer.metric, np.concatenate(outcomes))
        for outcomes in (serving_outcomes, retrained_outcomes, baseline_outcomes)
    ]


def _apply_files(retrainer: Retrainer[Any, Any], files: Files | None) -> Weights:
    return replace(retrainer.shipped, override_files=files or {})


def _find_trained_rows(dataset: Dataset, serving_files: Files | None) -> set[int]:
    packed_keys = (serving_files or {}).get(TRAINING_KEYS_FILE, b"")
    trained_keys = set(map(bytes, batched(packed_keys, KEY_BYTES, strict=True)))
    return {index for index, key in enumerate(dataset.keys) if key in trained_keys}
