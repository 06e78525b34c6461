from datetime import datetime

import pytest

from models.features import FOOD
from nlp.food.types import FoodQuery

WEDNESDAY_MORNING = datetime(2027, 3, 10, 9, 30)


@pytest.fixture(scope="session")
def food_model():
    return FOOD.load_model()


@pytest.fixture(scope="session")
def analyze_text(food_model):
    def analyze_text(text, sent_at=WEDNESDAY_MORNING, **options):
        return food_model.predict([FoodQuery(text, sent_at, **options)])[0]

    return analyze_text
