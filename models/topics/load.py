"""Reads the weight files of the topic model."""

from models.weights import Weights
from nlp.topics.features import Featurizer
from nlp.topics.model import Head, TopicModel
from nlp.topics.subject import SubjectClassifier

HEAD_FILE, FEATURES_FILE, SUBJECT_FILE = "head.npz", "features.npz", "subject.npz"


def load_model(weights: Weights) -> TopicModel:
    """Build the model from `weights`."""
    features, subject = weights.read_arrays(FEATURES_FILE), weights.read_arrays(SUBJECT_FILE)
    return TopicModel(
        weights.load_encoder(),
        Featurizer(words=features.pop("words").tolist(), **features),
        load_head(weights),
        SubjectClassifier(subject["coefficients"], subject["intercept"].item(), subject["labels"].tolist()),
    )


def load_head(weights: Weights) -> Head:
    """Parse `HEAD_FILE`."""
    head = weights.read_arrays(HEAD_FILE)
    return Head(tuple(head["labels"].tolist()), head["coefficients"], head["intercepts"])
