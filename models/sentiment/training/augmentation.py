"""Random typos and letter elongation for training inputs."""

import random
import re

AUGMENTED_FRACTION = 0.4  # Of the texts.
MAX_WORD_ERROR_RATE = 0.7

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEY_POSITIONS = {
    key: complex(column + row / 2, row)
    for row, keys in enumerate(_KEYBOARD_ROWS)
    for column, key in enumerate(keys)
}
_ADJACENT_KEYS = {
    key: [
        other for other, other_position in _KEY_POSITIONS.items() if 0 < abs(other_position - position) < 1.2
    ]
    for key, position in _KEY_POSITIONS.items()
}
_VOWELS = "aeiou"
_WORD = re.compile(r"(?<![@#:/\w])[A-Za-z]{4,}")


def add_typos(text: str, rng: random.Random) -> str:
    """With probability `AUGMENTED_FRACTION`, misspell some of the words of four letters or more."""
    if rng.random() >= AUGMENTED_FRACTION:
        return text
    error_rate = rng.uniform(0.1, MAX_WORD_ERROR_RATE)

    def replace_word(match: re.Match[str]) -> str:
        probability = error_rate if len(match[0]) > 4 else error_rate / 2
        return _apply_random_edit(match[0].lower(), rng) if rng.random() < probability else match[0]

    return _WORD.sub(replace_word, text)


def _apply_random_edit(word: str, rng: random.Random) -> str:
    index = rng.randrange(1, len(word))
    prefix, letter, suffix = word[:index], word[index], word[index + 1 :]
    adjacent_key = rng.choice(_ADJACENT_KEYS[letter])
    weighted_edits = (
        (suffix[:1] + letter + suffix[1:], 4),  # Transposition.
        (suffix, 4),  # Deletion.
        (2 * letter + suffix, 3),  # Duplication.
        (adjacent_key + suffix, 4),  # Substitution.
        (letter + adjacent_key + suffix, 1),  # Insertion.
        ((rng.choice(_VOWELS) if letter in _VOWELS else letter) + suffix, 2),  # Phonetic spelling.
        (rng.randint(3, 6) * letter + suffix, 1),  # Elongation.
        (letter + suffix + rng.randint(1, 4) * word[-1], 1),  # Elongation of the last letter.
    )
    endings, weights = zip(*weighted_edits, strict=True)
    ending: str = rng.choices(endings, weights)[0]
    return prefix + ending
