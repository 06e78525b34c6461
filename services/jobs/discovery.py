"""Topic discovery as a job. The texts and everything fitted on them exist only in the job's process."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from models.documents import DocumentSource
from models.features import SENTIMENT, TOPICS
from nlp.discover.types import Discovery, DiscoveryOptions
from nlp.text.document import Document, ProgressCallback
from services.settings import read_settings


@dataclass(frozen=True)
class DiscoveryRequest:
    """The input of `run_discovery_job`."""

    source: DocumentSource
    options: DiscoveryOptions
    sentiment_files: Mapping[str, bytes]  # The override files of the active sentiment model.


@dataclass(frozen=True)
class DiscoveryResult:
    """`discovery` has no assignments or map points, whose decoding would block the bot's event loop."""

    discovery: Discovery
    examples: list[Document | None]
    report_html: str
    row_errors: dict[int, str]


def run_discovery_job(request: DiscoveryRequest, report_progress: ProgressCallback) -> DiscoveryResult:
    """Find the topics of `request.source` and render their report."""
    # The bot process imports this module and must not load the model libraries.
    from models.discover.outputs import render_topics_report
    from models.discover.run import find_topics

    file = request.source.load_documents()
    discovery = find_topics(
        file.documents,
        request.options,
        TOPICS.get_shipped_weights(read_settings().encoder_dir),
        replace(SENTIMENT.get_shipped_weights(), override_files=request.sentiment_files),
        report_progress,
        include_map=request.source.file_content is not None,
    )
    return DiscoveryResult(
        replace(discovery, assignments=(), points=()),
        discovery.list_examples(file.documents),
        render_topics_report(request.source.name, discovery, file.documents),
        file.row_errors,
    )
