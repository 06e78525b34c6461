"""The list of features.

A start-up boundary: each method imports its model code when called, so that a command loads only the
libraries of the feature that it uses.
"""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models.feature import Feature, Model
from models.weights import VersionPolicy, Weights
from nlp.food.types import Food, FoodQuery
from nlp.next.types import NextQuery, NextWords
from nlp.odds.types import Odds, OddsQuery
from nlp.sentiment.types import Sentiment, SentimentQuery
from nlp.topics.types import Topics, TopicsQuery

if TYPE_CHECKING:
    from models.retraining.contract import Retrainer


class _OddsFeature(Feature[OddsQuery, Odds]):
    def train_model(self, data_directory: Path, output_directory: Path) -> None:
        from models.odds.train import train_model

        train_model(data_directory, output_directory)

    def _load_model(self, weights: Weights) -> Model[OddsQuery, Odds]:
        from models.odds.load import load_model

        return load_model(weights)

    def _create_retrainer(self, shipped: Weights) -> Retrainer[Any, Any]:
        from models.odds.retrain import OddsRetrainer

        return OddsRetrainer(shipped)


class _SentimentFeature(Feature[SentimentQuery, Sentiment]):
    def train_model(self, data_directory: Path, output_directory: Path) -> None:
        from models.sentiment.train import train_model

        train_model(data_directory, output_directory)

    def _load_model(self, weights: Weights) -> Model[SentimentQuery, Sentiment]:
        from models.sentiment.load import load_model

        return load_model(weights)

    def _create_retrainer(self, shipped: Weights) -> Retrainer[Any, Any]:
        from models.sentiment.retrain import SentimentRetrainer

        return SentimentRetrainer(shipped)


class _TopicsFeature(Feature[TopicsQuery, Topics]):
    def train_model(self, data_directory: Path, output_directory: Path) -> None:
        from models.topics.train import train_model

        train_model(data_directory, output_directory)

    def _load_model(self, weights: Weights) -> Model[TopicsQuery, Topics]:
        from models.topics.load import load_model

        return load_model(weights)

    def _create_retrainer(self, shipped: Weights) -> Retrainer[Any, Any]:
        from models.topics.retrain import TopicsRetrainer

        return TopicsRetrainer(shipped)


class _NextFeature(Feature[NextQuery, NextWords]):
    def train_model(self, data_directory: Path, output_directory: Path) -> None:
        from models.next.train import train_model

        train_model(data_directory, output_directory)

    def _load_model(self, weights: Weights) -> Model[NextQuery, NextWords]:
        from models.next.load import load_model

        return load_model(weights)

    def _create_retrainer(self, shipped: Weights) -> Retrainer[Any, Any]:
        from models.next.retrain import NextRetrainer

        return NextRetrainer(shipped)


class _FoodFeature(Feature[FoodQuery, Food]):
    def train_model(self, data_directory: Path, output_directory: Path) -> None:
        from models.food.train import train_model

        train_model(data_directory, output_directory)

    def _load_model(self, weights: Weights) -> Model[FoodQuery, Food]:
        from models.food.load import load_model

        return load_model(weights)

    def _create_retrainer(self, shipped: Weights) -> Retrainer[Any, Any]:
        from models.food.retrain import FoodRetrainer

        return FoodRetrainer(shipped)


def _migrate_sentiment(weights: Weights) -> Mapping[str, bytes]:
    from models.sentiment.migration import migrate_format_1

    return migrate_format_1(weights)


def _migrate_topics(weights: Weights) -> Mapping[str, bytes]:
    from models.topics.migration import migrate_format_1

    return migrate_format_1(weights)


def _migrate_food_version(weights: Weights) -> dict[str, bytes]:
    from models.food.migration import migrate_linear_weights

    return migrate_linear_weights(weights)


ODDS = _OddsFeature(
    "odds",
    Odds,
    VersionPolicy(
        requires_encoder=True,
        format_1_files_checksum="eb6b7b733b9f4992bc22d62205db8d8bee8256647b98240db314f25e99c33c23",
    ),
)
SENTIMENT = _SentimentFeature(
    "sentiment",
    Sentiment,
    VersionPolicy(
        required_files=("encoder.onnx", "tokenizer.json"),
        migrate_format_1=_migrate_sentiment,
        format_1_files_checksum="2398467ce8de3fd078f8a96029e7b377b0824de91bfb13b6d97a7aedbba539bc",
    ),
)
TOPICS = _TopicsFeature(
    "topics",
    Topics,
    VersionPolicy(
        required_files=("features.npz",),
        requires_encoder=True,
        migrate_format_1=_migrate_topics,
        format_1_files_checksum="8bbba199bb376689f57ac5472206402f2425d9506a37550606362b88aa6dabfa",
    ),
)
NEXT = _NextFeature(
    "next",
    NextWords,
    VersionPolicy(
        required_files=("vocabulary.json",),
        format_1_files_checksum="718e22ee6b355fb19990f7ab3bb6a46c2b1f20ea4c30cd5c73c89c6fdae2ace4",
    ),
)
FOOD = _FoodFeature(
    "food",
    Food,
    VersionPolicy(
        format_1_files_checksum="8edb911998fe8b8d3cbfa834295f50b9ed2c9c83a1c2b824274230341f15296c",
        migrate_format_1=_migrate_food_version,
    ),
)

_ALL_FEATURES: tuple[Feature[Any, Any], ...] = (ODDS, SENTIMENT, TOPICS, NEXT, FOOD)
FEATURES = {feature.name: feature for feature in _ALL_FEATURES}
FeatureName = StrEnum("FeatureName", list(FEATURES))  # type: ignore[misc]  # mypy requires a literal list
