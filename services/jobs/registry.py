"""The list of jobs. A child process or a worker runs nothing else."""

from typing import Any

from services.jobs.catchup import run_catchup_job
from services.jobs.discovery import run_discovery_job
from services.jobs.mood import run_mood_job
from services.jobs.protocol import Job
from services.ocr import run_ocr_job
from services.retraining.job import run_retrain_job

_JOB_FUNCTIONS: tuple[Job[Any, Any], ...] = (
    run_catchup_job,
    run_discovery_job,
    run_mood_job,
    run_ocr_job,
    run_retrain_job,
)
JOBS = {job.__name__: job for job in _JOB_FUNCTIONS}
