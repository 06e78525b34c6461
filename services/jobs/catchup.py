"""The catch-up summary as a job. The messages exist only in the job's process."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from models.documents import DocumentSource
from models.features import FOOD
from nlp.catchup.types import Catchup, CatchupOptions
from nlp.text.document import ProgressCallback
from services.settings import read_settings

MAX_RETURNED_ITEMS = 200  # Per list. Decoding the result of a large file would block the bot's event loop.


@dataclass(frozen=True)
class CatchupRequest:
    """The input of `run_catchup_job`."""

    source: DocumentSource
    options: CatchupOptions
    food_files: Mapping[str, bytes]  # The override files of the active free-food model.


@dataclass(frozen=True)
class CatchupResult:
    """`catchup` has no assignments, and at most `MAX_RETURNED_ITEMS` entries in each list."""

    catchup: Catchup
    row_errors: dict[int, str]


def run_catchup_job(request: CatchupRequest, report_progress: ProgressCallback) -> CatchupResult:
    """Summarize the conversations of `request.source`."""
    from models.catchup.run import summarize_chat  # The bot process must not load the model libraries.

    file = request.source.load_documents()
    weights = replace(
        FOOD.get_shipped_weights(read_settings().encoder_dir), override_files=request.food_files
    )
    catchup = summarize_chat(file.documents, request.options, weights, report_progress)
    catchup = replace(
        catchup,
        conversations=catchup.conversations[:MAX_RETURNED_ITEMS],
        assignments=(),
        unanswered_questions=catchup.unanswered_questions[:MAX_RETURNED_ITEMS],
        food_notices=catchup.food_notices[:MAX_RETURNED_ITEMS],
    )
    return CatchupResult(catchup, file.row_errors)
