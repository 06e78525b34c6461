"""Resolves the operator's files from which the classic sentiment engines are built."""

from pathlib import Path

from common.errors import UserError
from common.files import ReadOptions
from nlp.sentiment.types import Engine, EngineSource
from services.settings import read_settings

_REQUIRED_SOURCES = {
    Engine.WORDLIST: ("word_lists_dir", "a directory of word lists", "--word-lists"),
    Engine.SVM: ("svm_training_file", "a labelled training file", "--train"),
}


def resolve_engine_source(
    engine: Engine, path: Path | None = None, read_options: ReadOptions | None = None
) -> EngineSource | None:
    """Return the source at `path`, or else at the configured path; None if `engine` requires no file.

    Raises:
        UserError: No path is given or configured, or it does not exist.
    """
    if engine not in _REQUIRED_SOURCES:
        return None
    setting, description, option = _REQUIRED_SOURCES[engine]
    path = path or getattr(read_settings(), setting)
    if path is None or not path.exists():
        raise UserError(
            f"The {engine} engine requires {description}. Set PIZZABOT_{setting.upper()} to its path, "
            f"or use {option} in the terminal."
        )
    files = sorted(path.glob("*.txt", case_sensitive=False)) if path.is_dir() else [path]
    fingerprint = " ".join(f"{status.st_size}@{status.st_mtime_ns}" for status in map(Path.stat, files))
    read_options = read_options or ReadOptions()
    return EngineSource(
        str(path.resolve()),
        fingerprint,
        (read_options.text_column, read_options.label_column),
        read_options.encoding,
    )
