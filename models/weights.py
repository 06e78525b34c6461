"""The weight files of one version of a model, and what a retrained version requires of them."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models.encoder import compute_encoder_checksum, hash_files, load_encoder

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from nlp.encoder import Encoder


@dataclass(frozen=True)
class VersionPolicy:
    """What the retrained versions of one feature depend on, and how those in format 1 are migrated.

    Attributes:
        required_files: Shipped files that define the inputs of the retrained files. Changing one invalidates
            the stored versions; any other shipped file may change freely.
        requires_encoder: Whether the retrained files read vectors of the shared text encoder.
        format_1_files_checksum: `hash_files` of every file that shipped when format 1 was written.
        migrate_format_1: Takes a format 1 version's files laid over the current shipped files, and returns
            the files to replace or add. None if the stored files are valid as they are.
    """

    required_files: tuple[str, ...] = ()
    requires_encoder: bool = False
    format_1_files_checksum: str = ""
    migrate_format_1: Callable[[Weights], Mapping[str, bytes]] | None = None


@dataclass(frozen=True)
class Weights:
    """The shipped files in `directory`, overridden by the files of a retrained version, if any."""

    directory: Path
    override_files: Mapping[str, bytes] = field(default_factory=dict)
    encoder_directory: Path | None = None
    version_policy: VersionPolicy = VersionPolicy()

    def read_bytes(self, name: str) -> bytes:
        """Return the content of file `name`, preferring the retrained version's."""
        if name in self.override_files:
            return self.override_files[name]
        return (self.directory / name).read_bytes()

    def read_json(self, name: str) -> Any:
        """Parse file `name` as JSON."""
        return json.loads(self.read_bytes(name))

    def read_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """Parse file `name` as a NumPy archive, without pickle."""
        import numpy as np  # start-up boundary

        with np.load(io.BytesIO(self.read_bytes(name)), allow_pickle=False) as archive:
            return dict(archive)

    def load_encoder(self) -> Encoder:
        """Return the process's shared text encoder."""
        return load_encoder(self.encoder_directory)

    @cached_property
    def shipped_checksum(self) -> str:
        """SHA-256 of every shipped file and the encoder, for cache keys."""
        paths = sorted(path for path in self.directory.rglob("[!.]*") if path.is_file())
        return self._compute_checksum(paths, include_encoder=True)

    @cached_property
    def base_checksum(self) -> str:
        """SHA-256 of only what a retrained version depends on, as declared by `version_policy`."""
        paths = [self.directory / name for name in self.version_policy.required_files]
        return self._compute_checksum(paths, include_encoder=self.version_policy.requires_encoder)

    def _compute_checksum(self, paths: Iterable[Path], *, include_encoder: bool) -> str:
        encoder_checksum = compute_encoder_checksum(self.encoder_directory) if include_encoder else ""
        return combine_checksums(hash_files(paths), encoder_checksum)


def combine_checksums(files_checksum: str, encoder_checksum: str) -> str:
    """Return the SHA-256 of both checksums, concatenated."""
    return hashlib.sha256((files_checksum + encoder_checksum).encode()).hexdigest()


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    """Serialize `arrays` in the format that `Weights.read_arrays` parses."""
    import numpy as np  # start-up boundary

    archive = io.BytesIO()
    np.savez_compressed(archive, allow_pickle=False, **arrays)
    return archive.getvalue()
