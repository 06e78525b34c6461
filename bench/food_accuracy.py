"""The accuracy of the food classifiers in four-fold cross-validation, and of the whole analysis."""

from pathlib import Path
from statistics import fmean

from sklearn.metrics import f1_score

from bench.timing import parse_data_directory, print_table
from models.features import FOOD
from models.food.corpus import (
    FOLD_COUNT,
    find_common_words,
    get_fold,
    iter_auxiliary_samples,
    iter_labelled_samples,
    read_food_rows,
    read_labelled_messages,
)
from models.food.evaluation import evaluate_announcements
from models.food.fit import SENT_AT
from models.food.train import fit_classifiers
from nlp.food.model import FoodModel
from nlp.food.types import Engine, FoodQuery

# Each metric's dataset, and the label of the rows whose positive rate it reports (None for F1).
METRICS = {
    "campus events, F1": ("umich", None),
    "events that mention food, recall": ("umich_hard", True),
    "events that mention food, false alarms": ("umich_hard", False),
    "MIT leftovers, recall": ("mit", True),
    "NTU leftovers, recall": ("ntu", True),
    "ordinary chat, false alarms": ("sms_negatives", False),
    "model-labelled offers, recall": ("messages", True),
    "model-labelled non-offers, false alarms": ("messages", False),
}


def train_fold_models(data_directory: Path) -> list[FoodModel]:
    """Return one model per fold, each trained without that fold."""
    labelled_samples = list(iter_labelled_samples(data_directory))
    auxiliary_samples = list(iter_auxiliary_samples(data_directory))
    common_words = find_common_words(data_directory)
    models = []
    for test_fold in range(FOLD_COUNT):
        train_samples = [sample for fold, sample in labelled_samples if fold != test_fold]
        models.append(FoodModel(*fit_classifiers([*train_samples, *auxiliary_samples], common_words)))
    return models


def read_labelled_texts(data_directory: Path, name: str) -> list[tuple[str, bool]]:
    """Return the texts and labels of a dataset. A leftovers post counts only if it names a food."""
    if name == "messages":
        return read_labelled_messages()
    rows = read_food_rows(data_directory, name)
    return [
        (row["text"], row["free_food"]) for row in rows if name not in ("mit", "ntu") or row["food_in_text"]
    ]


def main(data_directory: Path) -> None:
    models = train_fold_models(data_directory)

    def predict_label(text: str, engine: Engine) -> bool:
        return models[get_fold(text)].predict([FoodQuery(text, SENT_AT, engine=engine)])[0].free_food

    table = []
    for metric, (name, selected_label) in METRICS.items():
        rows = [row for row in read_labelled_texts(data_directory, name) if selected_label in (None, row[1])]
        true_labels = [label for _, label in rows]
        predictions = ([predict_label(text, engine) for text, _ in rows] for engine in Engine)
        values = (
            f1_score(true_labels, labels) if selected_label is None else fmean(labels)
            for labels in predictions
        )
        table.append((metric, len(rows), *(f"{value:.3f}" for value in values)))
    print_table(("held out", "rows", *Engine), table)

    shipped_model, table = FOOD.load_model(), []
    for split in ("development", "held_out"):
        outcomes = evaluate_announcements(shipped_model, split)
        accuracy = fmean(outcome.is_correct for outcome in outcomes)
        false_listing_rate = fmean(outcome.is_false_listing for outcome in outcomes)
        table.append((split, len(outcomes), f"{accuracy:.3f}", f"{false_listing_rate:.3f}"))
    print_table(("announcements", "rows", "wholly right", "false listings"), table)


if __name__ == "__main__":
    main(parse_data_directory(__doc__))
