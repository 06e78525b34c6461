"""The stored format of a retrained version, and its integrity and compatibility checks."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from models.encoder import compute_encoder_checksum
from models.weights import Weights, combine_checksums

SHIPPED = 0  # The version number of the model in the package.
# Increment, with a migration, when the code starts to interpret the same files differently.
# In format 1, `basis` covers every shipped file and the encoder; in format 2 it is `Weights.base_checksum`.
FORMAT = 2


class UnusableVersionError(Exception):
    """A stored version cannot serve. The message completes the sentence "Version 3 ..."."""


@dataclass(frozen=True)
class VersionRecord:
    """A version's metadata. The field names are the keys of the stored JSON."""

    created_at: datetime
    dataset: str
    dataset_sha256: str
    rows: int
    figure: str  # The metric's name.
    before: float
    after: float
    basis: str  # Checksum of the shipped files and the encoder that the version depends on.
    format: int = FORMAT


_RECORD_ADAPTER = TypeAdapter(VersionRecord)


@dataclass(frozen=True)
class VersionArchive:
    """A version as stored: its record as JSON, its files as a ZIP archive, and a checksum of both."""

    record: str
    archive: bytes
    checksum: str


def read_record(record_json: str) -> VersionRecord | None:
    """Parse `record_json`. Return None if it is invalid or its format is unsupported."""
    try:
        record = _RECORD_ADAPTER.validate_json(record_json)
    except ValidationError:
        return None
    return record if record.format in (1, FORMAT) else None


def pack_version(record: VersionRecord, files: Mapping[str, bytes]) -> VersionArchive:
    """Serialize `record` and `files` for storage."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    record_json = _RECORD_ADAPTER.dump_json(record).decode()
    return VersionArchive(record_json, buffer.getvalue(), _compute_checksum(record_json, buffer.getvalue()))


def unpack_version(version: VersionArchive, shipped: Weights) -> Weights:
    """Return `shipped` overridden by the files of `version`, migrated if they are in format 1.

    The stored version is not modified, so a migration runs on every load.

    Raises:
        UnusableVersionError: `version` is corrupt, has an unsupported format, or depends on other weights.
    """
    if version.checksum != _compute_checksum(version.record, version.archive):
        raise UnusableVersionError("is damaged")
    record = read_record(version.record)
    if record is None:
        raise UnusableVersionError("was stored in another release's format")
    if not _is_compatible(record, shipped):
        raise UnusableVersionError("was fitted for another encoder or shipped model than this release has")
    with zipfile.ZipFile(io.BytesIO(version.archive)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    if record.format == 1 and (migrate_files := shipped.version_policy.migrate_format_1):
        files = {**files, **migrate_files(replace(shipped, override_files=files))}
    return replace(shipped, override_files=files)


def _is_compatible(record: VersionRecord, shipped: Weights) -> bool:
    if record.format == FORMAT:
        return record.basis == shipped.base_checksum
    policy = shipped.version_policy
    encoder_checksums = {compute_encoder_checksum(shipped.encoder_directory)}
    if not policy.requires_encoder:
        encoder_checksums.add(compute_encoder_checksum())
    return any(
        record.basis == combine_checksums(policy.format_1_files_checksum, encoder_checksum)
        for encoder_checksum in encoder_checksums
    )


def _compute_checksum(record_json: str, archive: bytes) -> str:
    # SQLite does not enforce column types, so a corrupt row can hold values of any type.
    content = str(record_json).encode() + (archive if isinstance(archive, bytes) else b"")
    return hashlib.sha256(content).hexdigest()
