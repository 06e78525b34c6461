"""The mood of a channel or an uploaded file as a job. The messages exist only in the job's process."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from models.documents import DocumentSource
from models.features import SENTIMENT
from nlp.catchup.mood import ChatMood
from nlp.text.document import ProgressCallback
from services.settings import read_settings

MAX_SCORED_MESSAGES = 10_000  # A larger upload gets its mood from a sample of this size.


@dataclass(frozen=True)
class MoodRequest:
    """The input of `run_mood_job`."""

    source: DocumentSource
    sentiment_files: Mapping[str, bytes]  # The override files of the active sentiment model.


@dataclass(frozen=True)
class MoodResult:
    """The mood, and the errors of a file's unreadable rows by row number."""

    chat_mood: ChatMood
    row_errors: dict[int, str]


def run_mood_job(request: MoodRequest, report_progress: ProgressCallback) -> MoodResult:
    """Compute the mood of `request.source` and the conversations that drove it."""
    from models.catchup.mood import analyze_mood  # The bot process must not load the model libraries.

    file = request.source.load_documents()
    weights = replace(
        SENTIMENT.get_shipped_weights(read_settings().encoder_dir), override_files=request.sentiment_files
    )
    zone = ZoneInfo(request.source.time_zone)
    chat_mood = analyze_mood(
        file.documents, weights, zone, report_progress, max_scored_count=MAX_SCORED_MESSAGES
    )
    return MoodResult(chat_mood, file.row_errors)
