from datetime import UTC

from models.catchup.report import render_chat_report
from models.features import SENTIMENT, TOPICS
from nlp.text.document import Document, discard_progress


def test_report_on_two_authors_withholds_the_mood():
    documents = [
        Document("I love this bread", author="ab"[index % 2], sent_at=60 * index) for index in range(6)
    ]
    weights = TOPICS.get_shipped_weights(), SENTIMENT.get_shipped_weights()
    page = render_chat_report("chat", documents, *weights, UTC, discard_progress)
    assert "Too few people" in page
    assert page.count("<svg") == 1
