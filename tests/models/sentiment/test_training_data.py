import random

from models.sentiment.training.augmentation import AUGMENTED_FRACTION, add_typos
from models.sentiment.training.examples import TARGETS, expand_templates, load_message_examples
from models.sentiment.training.vocabulary import DATA_DIRECTORY


def test_message_splits_are_disjoint_and_fully_labelled():
    train_examples, test_examples = load_message_examples()
    assert all(example.text and example.label in TARGETS for example in train_examples + test_examples)
    assert not {example.text for example in train_examples} & {example.text for example in test_examples}


def test_every_template_expands_without_placeholders():
    names = [path.stem for path in (DATA_DIRECTORY / "templates").glob("*.toml")]
    examples = expand_templates(names, random.Random(0))
    assert examples
    assert not [example.text for example in examples if set(example.text) & set("{}[]|")]


def test_add_typos_changes_only_words_of_some_texts():
    rng, text = random.Random(0), "absolutely wonderful evening @someone :thumbsup:"
    variants = [add_typos(text, rng) for _ in range(500)]
    assert 0.1 < sum(variant != text for variant in variants) / len(variants) < AUGMENTED_FRACTION
    assert all(variant.endswith(" @someone :thumbsup:") for variant in variants)
