"""Parses a user's own list of labels."""

import re
from collections.abc import Iterable

from common.errors import UserError

MAX_LABELS = 25
MAX_LABEL_LENGTH = 60


def parse_labels(text: str) -> tuple[str, ...]:
    """Return the distinct labels in a list such as "billing, bug, feature request"; none if it is blank.

    Raises:
        UserError: There is one label, more than `MAX_LABELS`, or one longer than `MAX_LABEL_LENGTH`.
    """
    labels_by_key: dict[str, str] = {}
    for item in re.split(r"[,;\n]", text):
        if label := " ".join(item.split()):
            labels_by_key.setdefault(label.casefold(), label)
    labels = tuple(labels_by_key.values())
    if text.strip() and len(labels) < 2:
        raise UserError(
            "labels must list at least two distinct, comma-separated names, such as: billing, bug."
        )
    if len(labels) > MAX_LABELS:
        raise UserError(f"labels must list at most {MAX_LABELS} names, not {len(labels)}.")
    check_label_lengths(labels)
    return labels


def check_label_lengths(labels: Iterable[str]) -> None:
    """Raise `UserError` if a label is longer than `MAX_LABEL_LENGTH`."""
    if any(len(label) > MAX_LABEL_LENGTH for label in labels):
        raise UserError(f"A label must be at most {MAX_LABEL_LENGTH} characters long.")
