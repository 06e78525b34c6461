"""Loads the free-food model from its weight files."""

from models.weights import Weights
from nlp.food.classifiers import LinearClassifier, NaiveBayesClassifier
from nlp.food.model import FoodModel

LINEAR_FILE, NAIVE_BAYES_FILE = "linear.json", "naive_bayes.json"


def load_model(weights: Weights) -> FoodModel:
    """Return the model that `weights` define."""
    return FoodModel(
        LinearClassifier(weights.read_json(LINEAR_FILE)),
        NaiveBayesClassifier(**weights.read_json(NAIVE_BAYES_FILE)),
    )
