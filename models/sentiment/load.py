"""Loads the sentiment model from its weight files."""

from collections.abc import Sequence

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from models.sentiment.classic import load_classic_scorer
from models.sentiment.weight_files import EMOTIONS_FILE, SARCASM_FILE, load_encoder, load_head
from models.weights import Weights
from nlp.sentiment.heads import EmotionHead, SarcasmHead
from nlp.sentiment.model import SentimentModel
from nlp.sentiment.scoring import score_query
from nlp.sentiment.types import Engine, Sentiment, SentimentQuery


class SentimentEngines:
    """Routes each query to the neural model or to a classic engine."""

    def __init__(self, model: SentimentModel) -> None:
        self.model = model

    def predict(self, queries: Sequence[SentimentQuery]) -> list[Sentiment]:
        """Return one result per query, in order."""
        model_results = self.model.iter_results([query for query in queries if query.engine is Engine.MODEL])
        return [
            next(model_results)
            if query.engine is Engine.MODEL
            else score_query(load_classic_scorer(query.engine, query.source), query)
            for query in queries
        ]


def load_model(weights: Weights) -> SentimentEngines:
    """Load the neural model. Classic engines are loaded on first use."""
    return SentimentEngines(
        SentimentModel(
            load_encoder(weights),
            load_head(weights),
            EmotionHead(**weights.read_arrays(EMOTIONS_FILE)),
            SarcasmHead(**weights.read_arrays(SARCASM_FILE)),
            SentimentIntensityAnalyzer().lexicon,
        )
    )
