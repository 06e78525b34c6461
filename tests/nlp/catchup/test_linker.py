from dataclasses import replace

import pytest
from sklearn.metrics import adjusted_rand_score

from models.catchup.load import load_linker
from nlp.catchup import linker
from nlp.catchup.addressees import extract_addressees
from nlp.text.document import Document
from tests.support.chat_logs import CAMPUS_DOCUMENTS, CHAT_DOCUMENTS, CHAT_RECORDS, find_index

CAMPUS_LABELS = [record["conversation"] for record in CHAT_RECORDS if record["channel"] == "campus"]


def link_documents(documents):
    return load_linker().link_messages(documents).indices.tolist()


def test_linker_separates_casual_conversations_within_each_channel():
    indices = link_documents(CHAT_DOCUMENTS)
    assert adjusted_rand_score([record["conversation"] for record in CHAT_RECORDS], indices) > 0.7
    assert len(
        {(index, document.channel) for index, document in zip(indices, CHAT_DOCUMENTS, strict=True)}
    ) == len(set(indices))


def test_linker_continues_conversations_across_blocks(monkeypatch):
    expected = link_documents(CAMPUS_DOCUMENTS)
    monkeypatch.setattr(linker, "BLOCK_SIZE", 7)
    assert link_documents(CAMPUS_DOCUMENTS) == expected


def test_linker_sorts_a_newest_first_log_by_time():
    documents = [
        replace(document, sent_at=document.sent_at + index / 100)
        for index, document in enumerate(CAMPUS_DOCUMENTS)
    ]
    assert link_documents(documents[::-1])[::-1] == link_documents(documents)


def test_linker_follows_an_explicit_reply_at_any_distance():
    filler = [
        Document(
            f"item {number}", sent_at=CAMPUS_DOCUMENTS[-1].sent_at + number, author="Tom", channel="campus"
        )
        for number in range(150)
    ]
    reply = replace(filler[-1], text="what about bananas", reply_to=CAMPUS_DOCUMENTS[0].id)
    indices = link_documents([*CAMPUS_DOCUMENTS, *filler, reply])
    assert indices[-1] == indices[0] != indices[-2]


def test_linker_groups_replies_to_the_same_absent_parent():
    documents = [
        Document(text, reply_to=parent) for text, parent in (("yes", "8"), ("yes", "9"), ("tacos", "8"))
    ]
    assert link_documents(documents) == [0, 1, 0]


def test_linker_attaches_a_late_mention_to_the_conversation_of_its_addressee():
    question = find_index(CAMPUS_DOCUMENTS, "Does anyone know how to appeal")
    answer = replace(
        CAMPUS_DOCUMENTS[question + 3],
        text="@Noor there is a form on the parking website",
        author="Dana",
        id="x",
    )
    indices = link_documents([*CAMPUS_DOCUMENTS[: question + 4], answer])
    assert indices[-1] == indices[question]


@pytest.mark.parametrize("missing", [{"sent_at": None}, {"author": None}])
def test_linker_works_without_times_or_authors(missing):
    assert (
        adjusted_rand_score(
            CAMPUS_LABELS, link_documents([replace(document, **missing) for document in CAMPUS_DOCUMENTS])
        )
        > 0.3
    )


@pytest.mark.parametrize(
    ("documents", "expected"),
    [([], []), ([Document("hi")], [0]), ([Document(""), Document("Level up", is_automated=True)], [-1, -1])],
)
def test_linker_handles_empty_and_excluded_input(documents, expected):
    assert link_documents(documents) == expected


@pytest.mark.parametrize(
    ("text", "expected_text", "expected_addressees"),
    [
        ("maya: are you in?", "are you in?", {"1"}),
        ("ask Maya Chen about it", "ask about it", {"1"}),
        ("that is Maya's bike", "that is bike", {"1"}),
        ("@pizza_fan99 thanks", "thanks", {"2"}),
        ("who ate the pizza", "who ate the pizza", set()),
        ("i will go", "i will go", set()),
        ("Will, your turn", "your turn", {"3"}),
    ],
)
def test_addressees_match_names_but_not_ordinary_words(text, expected_text, expected_addressees):
    names = {"1": "Maya Chen", "2": "pizza_fan99", "3": "Will"}
    messages = [Document("hi", author=author, author_name=name) for author, name in names.items()]
    addressed = extract_addressees([*messages, Document(text, author="4")])[-1]
    assert (addressed.text, addressed.addressees) == (expected_text, expected_addressees)


def test_chat_detection_requires_times_and_recurring_authors():
    assert linker.is_chat_log(CAMPUS_DOCUMENTS)
    assert not linker.is_chat_log([replace(document, sent_at=None) for document in CAMPUS_DOCUMENTS])
    assert not linker.is_chat_log([replace(document, author=document.id) for document in CAMPUS_DOCUMENTS])
