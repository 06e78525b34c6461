"""Downloads and loads the third-party MiniLM encoder."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from common.errors import UserError

if TYPE_CHECKING:
    from nlp.encoder import Encoder

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
GRAPH, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
SHA256 = "6ea94d8f890e7e0ec326cd8e75eacdcbed9611a0c3d7cbff4e5eac08969213a8"  # of both files


@cache
def load_encoder(directory: Path | None = None) -> Encoder:
    """Return the process's shared encoder, from `directory` or else from the Hugging Face cache."""
    from nlp.encoder import Encoder  # start-up boundary: onnxruntime

    graph, tokenizer = (
        _find_file(name, directory) if directory else _download_file(name) for name in (GRAPH, TOKENIZER)
    )
    return Encoder(graph, tokenizer.read_text("utf-8"))


def compute_encoder_checksum(directory: Path | None = None) -> str:
    """Return the SHA-256 of the encoder's files, without loading or downloading them."""
    if directory is None:
        return SHA256
    return hash_files(directory / name for name in (GRAPH, TOKENIZER) if (directory / name).is_file())


def hash_files(paths: Iterable[Path]) -> str:
    """Return the SHA-256 of the concatenated contents of `paths`."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _find_file(name: str, directory: Path) -> Path:
    if not (directory / name).is_file():
        raise UserError(
            f"PIZZABOT_ENCODER_DIR has no {name}. Copy it there from huggingface.co/{REPOSITORY}."
        )
    return directory / name


def _download_file(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # start-up boundary

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
        return Path(cached)  # `hf_hub_download` contacts the hub even for a cached file.
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # The client does not wrap the exceptions of its transport.
        raise UserError(
            "The text encoder could not be downloaded from huggingface.co. Check the connection and try "
            f"again, or set PIZZABOT_ENCODER_DIR to a copy of {REPOSITORY}."
        ) from error
