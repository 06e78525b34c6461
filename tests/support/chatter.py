"""Twenty messages on each of three plain subjects."""

from itertools import product

_REMARKS = {
    "football": (
        [
            "did you watch the football",
            "what a game of football",
            "football again",
            "tense football",
            "dull football",
        ],
        ["the goalkeeper saved a penalty", "our team scored late", "the striker missed", "we won the match"],
    ),
    "bread": (
        ["baked bread", "tried a bread recipe", "more homemade bread", "fresh bread", "bread is in the oven"],
        ["the dough rose well", "the loaf has a good crust", "it needs more yeast", "I ran out of flour"],
    ),
    "laptop": (
        [
            "my laptop broke",
            "laptop trouble",
            "need a laptop repair",
            "the old laptop again",
            "help with a laptop",
        ],
        ["the computer will not boot", "the screen is black", "it keeps crashing", "the battery is dead"],
    ),
}

SUBJECT_OF = {", ".join(parts): subject for subject, halves in _REMARKS.items() for parts in product(*halves)}
MESSAGES = list(SUBJECT_OF)
