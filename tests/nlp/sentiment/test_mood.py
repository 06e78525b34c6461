from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import UserError
from nlp.sentiment.mood import ScoredMessage, compute_mood
from nlp.sentiment.types import Label, LabelDistribution


def build_positive_messages(authors):
    return [ScoredMessage(Label.POSITIVE, 0.8, ("joy",), author) for author in authors]


def test_compute_mood_aggregates_labels_emotions_and_timeline():
    mood = compute_mood(
        build_positive_messages("abc" * 3)
        + [ScoredMessage(Label.NEGATIVE, -0.4, ("anger",), author) for author in "abc"]
    )
    assert mood.overall.label_fractions == LabelDistribution(0.25, 0, 0.75)
    assert mood.emotions == {"joy": 0.75, "anger": 0.25}
    assert [segment.score for segment in mood.timeline] == pytest.approx([0.8, 0.8, 0.8, -0.4])


@pytest.mark.parametrize("authors", ["a" * 30, "ab" * 15, "a" * 28 + "bc"])
def test_compute_mood_rejects_too_few_or_dominant_authors(authors):
    with pytest.raises(UserError, match="Too few people"):
        compute_mood(build_positive_messages(authors))


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.integers(1, 15)), max_size=20))
def test_every_segment_is_anonymous(author_runs):
    authors = "abcde" * 60 + "".join(author * length for author, length in author_runs)
    timeline = compute_mood(build_positive_messages(authors)).timeline
    assert sum(segment.message_count for segment in timeline) == len(authors)
    for segment in timeline:
        author_counts = Counter(authors[segment.first_message_number - 1 :][: segment.message_count])
        assert len(author_counts) >= 3
        assert max(author_counts.values()) <= 0.7 * segment.message_count
