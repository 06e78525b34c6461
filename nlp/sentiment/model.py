"""The neural sentiment engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from nlp.sentiment.encoder import SentimentEncoder, SentimentEncoding
from nlp.sentiment.heads import EmotionHead, SarcasmHead, SentimentHead
from nlp.sentiment.highlights import find_highlights, suppress_contradictions
from nlp.sentiment.scoring import build_result, list_sentence_spans
from nlp.sentiment.tokens import WINDOW_TOKENS
from nlp.sentiment.types import Label, Sentiment, SentimentQuery

# From this sarcasm probability, praise counts as negative. Chosen on the dev splits: a lower value inverts
# too many sincere texts.
INVERSION_THRESHOLD = 0.93


@dataclass(frozen=True)
class SentimentModel:
    """An encoder and its heads."""

    encoder: SentimentEncoder
    sentiment_head: SentimentHead
    emotion_head: EmotionHead
    sarcasm_head: SarcasmHead
    word_valences: Mapping[str, float]  # Context-free polarity; used only to check highlights.

    def score_text(self, text: str) -> Sentiment:
        """Return the result for `text`, with default options."""
        return next(self.iter_results([SentimentQuery(text)]))

    def iter_results(self, queries: Sequence[SentimentQuery]) -> Iterator[Sentiment]:
        """Return a lazy iterator over the result of each query, in order."""
        encodings = self.encoder.iter_encodings([query.text for query in queries])
        return map(self._score_query, queries, encodings, strict=True)

    def _score_query(self, query: SentimentQuery, encoding: SentimentEncoding) -> Sentiment:
        if not encoding.words:
            result = self.sentiment_head.score_vector(encoding.vector)
            return build_result(query, replace(result, sarcasm_probability=0.0), {})
        sarcasm_probability = self.sarcasm_head.predict_probability(encoding.vector)
        inverted_fraction = sarcasm_probability if sarcasm_probability >= INVERSION_THRESHOLD else 0.0
        result = self.sentiment_head.score_vector(encoding.vector, inverted_fraction)
        result = replace(result, emotions=self.emotion_head.select_emotions(encoding.vector, result.label))

        # Tokens take on the sentiment of their whole window. Sentences that share one are encoded again,
        # separately, unless the text is sarcastic, where a sentence's meaning depends on the others.
        spans = list_sentence_spans(query)
        if spans and len(encoding.words) <= WINDOW_TOKENS and not inverted_fraction:
            (encoding,) = self.encoder.iter_encodings([query.text], by_sentence=True)
        if result.label is not Label.NEUTRAL:
            polarities = encoding.token_vectors @ self.sentiment_head.polarity_direction
            contributions = (encoding.token_weights * polarities).tolist()
            if inverted_fraction:
                contributions = [-abs(contribution) for contribution in contributions]
            else:
                contributions = suppress_contradictions(encoding.words, contributions, self.word_valences)
            result = replace(result, highlights=find_highlights(encoding.words, contributions))
        sentences = {
            span: self.sentiment_head.score_vector(encoding.average_span(span), inverted_fraction)
            for span in spans
        }
        return build_result(query, replace(result, sarcasm_probability=sarcasm_probability), sentences)
