"""Generates training texts from templates."""

import random
import re
from collections.abc import Mapping, Sequence

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")


def fill_template(pattern: str, phrases: Mapping[str, Sequence[str]], rng: random.Random) -> str:
    """Replace each `[a|b|]` with a random alternative, and each `{name}` with one of `phrases[name]`."""
    while _CHOICE.search(pattern):
        pattern = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), pattern)
    filled = _SLOT.sub(lambda match: fill_template(rng.choice(phrases[match[1]]), phrases, rng), pattern)
    return " ".join(filled.split())
