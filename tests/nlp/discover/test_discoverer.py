from dataclasses import replace

import pytest

from common.errors import UserError
from models.catchup.load import load_linker
from models.discover.load import load_projected_encoder
from models.discover.run import find_topics
from models.features import SENTIMENT, TOPICS
from nlp.discover import embedding_clustering
from nlp.discover.discoverer import discover_topics
from nlp.discover.types import UNASSIGNED, DiscoveryOptions, Method
from nlp.text.document import Document
from tests.support.chat_logs import CAMPUS_DOCUMENTS
from tests.support.chatter import MESSAGES, SUBJECT_OF

DOCUMENTS = [Document(text, id=str(index)) for index, text in enumerate(MESSAGES)]


def run_discovery(documents=DOCUMENTS, **options):
    return discover_topics(
        documents, DiscoveryOptions(**options), load_projected_encoder(TOPICS.get_shipped_weights())
    )


def run_pipeline(documents, **options):
    return find_topics(
        documents, DiscoveryOptions(**options), TOPICS.get_shipped_weights(), SENTIMENT.get_shipped_weights()
    )


def get_labels_by_text(discovery, documents=DOCUMENTS):
    pairs = zip(documents, discovery.assignments, strict=True)
    return {document.text: discovery.topics[assignment.topic].label for document, assignment in pairs}


def assert_clustered_by_subject(discovery):
    pairs = {(SUBJECT_OF[text], label) for text, label in get_labels_by_text(discovery).items()}
    assert 3 <= len(pairs) == len(discovery.topics) <= 4
    assert all(subject in label.lower() for subject, label in pairs if subject != "football")


def test_discovery_estimates_the_topic_count_and_labels_topics():
    assert_clustered_by_subject(run_discovery())


def test_discovery_assigns_texts_outside_the_fitted_sample(monkeypatch):
    monkeypatch.setattr(embedding_clustering, "MAX_FITTED_TEXTS", 45)
    assert_clustered_by_subject(run_discovery(topic_count=3))


def test_discovery_is_independent_of_row_order():
    assert get_labels_by_text(run_discovery()) == get_labels_by_text(
        run_discovery(DOCUMENTS[::-1]), DOCUMENTS[::-1]
    )


def test_discovery_forms_no_topic_from_small_talk_bots_or_commands():
    noise = [
        *[Document("lol"), Document("same")] * 50,
        Document("!play some jazz"),
        Document("Level up", is_automated=True),
    ]
    discovery = run_discovery([*DOCUMENTS, *noise])
    assert discovery.topics[0].label == run_discovery().topics[0].label
    assert (discovery.skipped_count, discovery.unassigned_count) == (2, 100)


def test_discovery_leaves_non_answers_unassigned():
    texts = [
        "No comment",
        "no comments at this time.",
        "N/A",
        "n.a.",
        "Nothing to add",
        "Not applicable",
        "-",
    ]
    documents = [replace(document, sent_at=0) for document in [*DOCUMENTS, *map(Document, texts)]]
    topics = [assignment.topic for assignment in run_discovery(documents).assignments[len(DOCUMENTS) :]]
    assert topics == [UNASSIGNED] * len(texts)


def test_discovery_assigns_a_short_reply_to_the_topic_of_its_parent():
    discovery = run_discovery([*DOCUMENTS, Document("so true", reply_to="25")])
    assert discovery.assignments[-1].topic == discovery.assignments[25].topic != UNASSIGNED


@pytest.mark.parametrize("method", Method)
def test_discovery_applies_topic_count_stop_words_and_label_overrides(method):
    discovery = run_discovery(
        topic_count=4, method=method, stop_words=("laptop",), label_overrides=(("bread", "Baking"),)
    )
    assert len(discovery.topics) == 4
    assert "Baking" in [topic.label for topic in discovery.topics]
    assert "laptop" not in [word.text for topic in discovery.topics for word in topic.words]
    assert all(len(assignment.ranking) == 3 for assignment in discovery.assignments)


def test_discovery_rejects_too_few_messages():
    with pytest.raises(UserError, match="too few"):
        run_discovery([*DOCUMENTS[:5], *[Document("lol")] * 50])


def test_discovery_keeps_each_conversation_of_a_chat_in_one_topic():
    discovery = run_pipeline(CAMPUS_DOCUMENTS)
    for members in load_linker().link_messages(CAMPUS_DOCUMENTS).members:
        assert len({discovery.assignments[index].topic for index in members}) == 1
    assert discovery.topics[discovery.assignments[0].topic].label == "Campus is closed today"
    assert "Jin" not in [word.text for topic in discovery.topics for word in topic.words]


def test_discovery_keeps_the_largest_conversations_for_a_small_topic_count():
    discovery = run_pipeline(CAMPUS_DOCUMENTS, topic_count=3)
    assert len(discovery.topics) == 3
    assert discovery.unassigned_count > 20


@pytest.mark.parametrize("documents", [DOCUMENTS, CAMPUS_DOCUMENTS])
def test_label_words_and_typical_message_agree(documents):
    discovery = run_pipeline(documents)
    for topic, example in zip(discovery.topics, discovery.list_examples(documents), strict=True):
        first_phrase = topic.label.split(", ")[0].rstrip("?…").lower()
        assert first_phrase in example.text.lower()
        assert any(word.text.lower().removesuffix("s") in first_phrase for word in topic.words)


def test_discovery_drops_a_topic_whose_texts_all_belong_to_another():
    repeats = [replace(document, channel="copy") for document in CAMPUS_DOCUMENTS[:7]]
    topic_count = len(run_pipeline(CAMPUS_DOCUMENTS).topics)
    quoted = [replace(CAMPUS_DOCUMENTS[6], channel="other", id=str(n), reply_to="root") for n in range(3)]
    discovery = run_pipeline([*CAMPUS_DOCUMENTS, *repeats, *quoted], topic_count=topic_count + 1)
    assert all(topic.words and topic.typical_indices for topic in discovery.topics)
    assert sum(topic.size for topic in discovery.topics) + discovery.unassigned_count == 70
