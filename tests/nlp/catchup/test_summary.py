from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.catchup.run import summarize_chat
from models.features import FOOD
from nlp.catchup.titles import FALLBACK_TITLE, extract_title
from nlp.catchup.types import STANDALONE, CatchupOptions
from tests.support.chat_logs import CAMPUS_DOCUMENTS, find_index


def summarize_documents(documents=CAMPUS_DOCUMENTS, **options):
    return summarize_chat(documents, CatchupOptions(**options), FOOD.get_shipped_weights())


def update_document(prefix, **changes):
    documents = list(CAMPUS_DOCUMENTS)
    index = find_index(documents, prefix)
    documents[index] = replace(documents[index], **changes)
    return documents


@pytest.fixture(scope="module")
def catchup():
    return summarize_documents(time_zone="UTC")


def test_summary_ranks_the_announcement_first(catchup):
    assert (catchup.conversations[0].title, catchup.conversations[0].is_announcement) == (
        "Campus is closed today",
        True,
    )


def test_summary_quotes_a_question_with_its_answer(catchup):
    summary = catchup.conversations[catchup.assignments[find_index(CAMPUS_DOCUMENTS, "wait so is the chem")]]
    assert [quote.text[:18] for quote in summary.quotes[:2]] == ["wait so is the che", "prof just emailed,"]


def test_summary_sizes_match_the_assignments(catchup):
    sizes = [summary.size for summary in catchup.conversations]
    assert sizes == [catchup.assignments.count(index) for index in range(catchup.conversation_count)]


def test_summary_lists_unanswered_questions_and_free_food(catchup):
    assert [question.text for question in catchup.unanswered_questions] == [
        "Does anyone know how to appeal a parking ticket?"
    ]
    assert catchup.assignments[find_index(CAMPUS_DOCUMENTS, "Does anyone know how")] == STANDALONE
    assert [(notice.message.text[:10], notice.start.hour) for notice in catchup.food_notices] == [
        ("Free pizza", 12)
    ]


def test_summary_starts_a_conversation_at_a_free_food_offer():
    documents = update_document(
        "Free pizza", author="Jin", text="the wifi is down, so there is free pizza in east hall now"
    )
    assignments, index = (
        summarize_documents(documents).assignments,
        find_index(documents, "the wifi is down, so"),
    )
    assert assignments[index] not in set(assignments[:index]) - {STANDALONE}


def test_summary_omits_an_event_time_without_a_time_zone():
    assert summarize_documents().food_notices[0].start is None


def test_summary_ranks_a_standalone_mention_of_the_member_first():
    first = summarize_documents(
        update_document("Does anyone know how", mentions=("Kai",)), member="Kai"
    ).conversations[0]
    assert (first.mentions_member, first.size) == (True, 1)


def test_summary_ranks_a_conversation_higher_with_reactions(catchup):
    index = find_index(CAMPUS_DOCUMENTS, "my car is")
    assert (
        summarize_documents(update_document("my car is", reaction_count=9)).assignments[index]
        < catchup.assignments[index]
    )


def test_summary_uses_earlier_messages_only_as_context():
    since = CAMPUS_DOCUMENTS[find_index(CAMPUS_DOCUMENTS, "my car is")].sent_at
    result = summarize_documents(since=since)
    assert result.message_count == sum(document.sent_at > since for document in CAMPUS_DOCUMENTS)
    assert all(quote.sent_at > since for summary in result.conversations for quote in summary.quotes)
    assert not result.food_notices


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["has anyone seen a blue water bottle in the lounge?"], "Blue water bottle in the lounge?"),
        (["lol", "so there is no chem lab today"], "No chem lab today"),
        (["we won't have band practice on friday"], "Won't have band practice on friday"),
        (["oh i thought the launch was cancelled"], "Thought the launch was cancelled"),
        (["the chess club will not meet"], "Chess club will not meet"),
        (["Reminder: club dues are due friday"], "Club dues are due friday"),
        (["iPhone battery drains fast"], "iPhone battery drains fast"),
        (["the movie ending: ||the butler poisoned the duke||"], "Movie ending"),
        (["lol", "https://a.example"], FALLBACK_TITLE),
    ],
)
def test_title_is_a_trimmed_clause_that_keeps_negation(texts, expected):
    assert extract_title(texts).text == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["no ", "exam", " is ", "moved ", "?", ", ", "\n", "3", "é", "x" * 29, "PSA", "(", " "]
        ),
        max_size=40,
    )
)
def test_title_is_a_short_span_of_its_source(parts):
    text = "".join(parts)
    title = extract_title([text]).text
    assert len(title) <= 110
    assert title == FALLBACK_TITLE or title.rstrip("?…").lower() in text.lower()
