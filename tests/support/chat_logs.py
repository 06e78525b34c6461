"""The three labelled casual chats of `examples/chat.jsonl`, and helpers for tests that read chats."""

import json
from datetime import UTC
from pathlib import Path

from common.files import ReadOptions, read_rows
from models.documents import read_documents
from nlp.text.document import discard_progress

CHAT_PATH = Path(__file__).parents[2] / "examples" / "chat.jsonl"
CHAT_RECORDS = [json.loads(line) for line in CHAT_PATH.read_text("utf-8").splitlines()]
CHAT_DOCUMENTS = read_documents(read_rows(CHAT_PATH, ReadOptions()), UTC).documents
CAMPUS_DOCUMENTS = [document for document in CHAT_DOCUMENTS if document.channel == "campus"]


def find_index(documents, prefix):
    """Return the index of the first of `documents` whose text starts with `prefix`."""
    return next(index for index, document in enumerate(documents) if document.text.startswith(prefix))


def run_jobs_in_process(chat, monkeypatch):
    """Skip the child process of each job. The end-to-end tests cover it."""

    async def run_job(job, request, on_progress, **options):
        return job(request, discard_progress)

    monkeypatch.setattr(chat.services.jobs, "run_job", run_job)
