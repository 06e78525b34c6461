import pytest

from models.features import NEXT
from nlp.next.types import NextQuery


@pytest.fixture(scope="session")
def model():
    return NEXT.load_model()


@pytest.fixture(scope="session")
def predict_next(model):
    return lambda text, **options: model.predict([NextQuery(text, **options)])[0]
