"""Query options that apply to every engine: the threshold, the sentence breakdown and the input warnings."""

from dataclasses import replace
from typing import Protocol

from nlp.sentiment.sentences import MAX_SENTENCES, split_sentences
from nlp.sentiment.types import Label, ScoredSentence, Sentiment, SentimentQuery
from nlp.text.input_warnings import InputWarning, check_input
from nlp.text.span import Span


class TextScorer(Protocol):
    """An engine that scores one text at a time."""

    def score_text(self, text: str) -> Sentiment:
        """Return the sentiment of `text`, without sentences or warnings."""


def score_query(scorer: TextScorer, query: SentimentQuery) -> Sentiment:
    """Score the text of `query`, and each sentence separately if it requests a breakdown."""
    sentences = {
        span: scorer.score_text(span.extract_text(query.text)) for span in list_sentence_spans(query)
    }
    return build_result(query, scorer.score_text(query.text), sentences)


def list_sentence_spans(query: SentimentQuery) -> list[Span]:
    """Return the sentences to score: none unless `query` requests a breakdown and has at least two."""
    spans = split_sentences(query.text, MAX_SENTENCES) if query.breakdown else []
    return spans if len(spans) > 1 else []


def build_result(query: SentimentQuery, overall: Sentiment, sentences: dict[Span, Sentiment]) -> Sentiment:
    """Add `sentences` and the input warnings to `overall`, and apply the query's threshold to all labels."""

    def get_label(result: Sentiment) -> Label:
        return result.label if query.threshold is None else Label.from_score(result.score, query.threshold)

    label = get_label(overall)
    return replace(
        overall,
        label=label,
        sentences=tuple(
            ScoredSentence(span.start, span.end, get_label(result), result.score)
            for span, result in sentences.items()
        ),
        # A text without words, such as an emoji or a rating, is valid if it has a polarity.
        warnings=tuple(
            warning
            for warning in check_input(query.text)
            if warning is not InputWarning.NO_WORDS or label is Label.NEUTRAL
        ),
    )
