"""The retrain job. It stores nothing, so its process can be killed at any time."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from common.files import ReadOptions
from models.encoder import hash_files
from models.features import FEATURES
from models.retraining.results import RetrainEvaluation
from models.retraining.version import VersionArchive, VersionRecord, pack_version, unpack_version
from services.jobs.protocol import ProgressCallback
from services.settings import read_settings


@dataclass(frozen=True)
class RetrainRequest:
    """The input of `run_retrain_job`."""

    feature: str
    path: Path
    options: ReadOptions
    serving_files: Mapping[str, bytes]
    content: bytes | None = None  # of an upload, in which case `path` is only its name


@dataclass(frozen=True)
class RetrainResult:
    """The output of `run_retrain_job`. `version` is None if the model was rejected."""

    evaluation: RetrainEvaluation
    version: VersionArchive | None


def run_retrain_job(request: RetrainRequest, report_progress: ProgressCallback) -> RetrainResult:
    """Cross-validate a retrain and, if it passes the gate, return it as a version that loads."""
    from models.retraining.evaluation import evaluate_retrain  # start-up boundary: scikit-learn

    feature = FEATURES[request.feature]
    shipped = feature.get_shipped_weights(read_settings().encoder_dir)
    retrainer = feature.create_retrainer(shipped)
    evaluation = evaluate_retrain(
        retrainer, request.path, request.options, request.serving_files, report_progress, request.content
    )
    if evaluation.rejection_reason:
        return RetrainResult(evaluation, None)
    record = VersionRecord(
        datetime.now(UTC).replace(microsecond=0),
        request.path.name,
        _hash_dataset(request),
        evaluation.rows.used,
        evaluation.metric_name,
        evaluation.before.value,
        evaluation.after.value,
        shipped.base_checksum,
    )
    version = pack_version(record, evaluation.files)
    feature.load_model(unpack_version(version, shipped))  # A version that cannot load is never stored.
    return RetrainResult(replace(evaluation, files={}), version)


def _hash_dataset(request: RetrainRequest) -> str:
    if request.content is not None:
        return hashlib.sha256(request.content).hexdigest()
    return hash_files(filter(Path.is_file, [request.path, *sorted(request.path.rglob("*"))]))
