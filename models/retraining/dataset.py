"""Converts a file to deduplicated examples, and records the reason for each skipped row."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from common.errors import UserError
from common.files import ReadOptions, Row, read_rows
from models.retraining.contract import Example, Retrainer
from models.retraining.results import SkippedRows

KEY_BYTES = 8
MAX_LISTED_ROWS = 5  # per reason
_VARIABLE_PARTS = re.compile(r'".*"|\d+|Found: .*', re.DOTALL)


@dataclass(frozen=True)
class Dataset:
    """Examples sorted by the hash of their text, so that results do not depend on the file's row order."""

    keys: list[bytes]
    examples: list[Example[Any]]
    skipped: tuple[SkippedRows, ...]  # by descending count


def read_dataset(
    retrainer: Retrainer[Any, Any],
    path: Path,
    options: ReadOptions | None = None,
    min_examples: int = 1,
    content: bytes | None = None,
) -> Dataset:
    """Read `path`, or `content` under that name.

    Raises `UserError` for more than `retrainer.max_rows` rows, or fewer than `min_examples` usable ones.
    """
    options = replace(options or ReadOptions(), preferred_label_columns=retrainer.label_columns)
    rows = list(islice(read_rows(path, options, content), retrainer.max_rows + 1))
    if len(rows) > retrainer.max_rows:
        raise UserError(f"The file has too many rows: the limit is {retrainer.max_rows:,}. Use a sample.")
    retrainer.inspect_rows([row for row in rows if not row.problem])
    examples, parse_errors = _parse_examples(retrainer, rows)
    examples_by_key, duplicate_errors = _deduplicate_examples(examples)
    skipped = _group_by_reason(parse_errors | duplicate_errors)
    keys = sorted(examples_by_key)
    if len(keys) < min_examples:
        cause = f" Row {skipped[0].first_rows[0]}: {skipped[0].reason}" if skipped else ""
        raise UserError(
            f"{len(keys)} of {len(rows):,} rows can be used: the minimum is {min_examples}.{cause}"
        )
    return Dataset(keys, [examples_by_key[key] for key in keys], skipped)


def _hash_text(text: str) -> bytes:
    normalized = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hashlib.blake2b(normalized.encode(errors="replace"), digest_size=KEY_BYTES).digest()


def _parse_examples(
    retrainer: Retrainer[Any, Any], rows: list[Row]
) -> tuple[dict[int, Example[Any]], dict[int, str]]:
    examples, errors = {}, {}
    for row in rows:
        try:
            examples[row.number] = retrainer.parse_example(row.fields)
        except UserError as error:
            errors[row.number] = str(error)
    return examples, errors


def _deduplicate_examples(
    examples: dict[int, Example[Any]],
) -> tuple[dict[bytes, Example[Any]], dict[int, str]]:
    row_numbers_by_key = defaultdict(list)
    for number, example in examples.items():
        row_numbers_by_key[_hash_text(example.text)].append(number)
    examples_by_key, errors = {}, dict[int, str]()
    for key, (first, *duplicates) in row_numbers_by_key.items():
        if any(examples[number].label != examples[first].label for number in duplicates):
            errors |= dict.fromkeys((first, *duplicates), "The same text has another label elsewhere.")
        else:
            errors |= dict.fromkeys(duplicates, "It repeats an earlier row.")
            examples_by_key[key] = examples[first]
    return examples_by_key, errors


def _group_by_reason(errors: dict[int, str]) -> tuple[SkippedRows, ...]:
    """Group the messages that differ only in the values that they quote."""
    groups = defaultdict(list)
    for number, message in sorted(errors.items()):
        groups[_VARIABLE_PARTS.sub("", message)].append(number)
    return tuple(
        SkippedRows(errors[numbers[0]], len(numbers), tuple(numbers[:MAX_LISTED_ROWS]))
        for numbers in sorted(groups.values(), key=len, reverse=True)
    )
