"""Selects the newest loadable version of a model."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from models.retraining.version import SHIPPED, UnusableVersionError, VersionArchive, unpack_version
from models.weights import Weights

_MAX_VERSION_NUMBER = 2**31 - 1


class VersionSource(Protocol):
    """Read access to the stored versions."""

    async def find_newest_version(self, feature: str, below: int) -> tuple[int, VersionArchive] | None:
        """Return the newest version numbered under `below` that is not rolled back, with its number."""


@dataclass(frozen=True)
class VersionSelection:
    """The selected version; `number` is `SHIPPED` if no retrained one loads."""

    number: int
    checksum: str
    skipped_versions: Mapping[int, str]  # newer versions, each with the reason why it does not load

    @property
    def head(self) -> int:
        return max(self.skipped_versions, default=self.number)

    def format_warnings(self, feature: str) -> list[str]:
        """Return one message per skipped version."""
        return [
            f"Version {number} of {feature} {problem}, so {format_version_name(self.number)} serves instead."
            for number, problem in self.skipped_versions.items()
        ]


def format_version_name(number: int) -> str:
    """Return "version 3" or "the shipped model"."""
    return "the shipped model" if number == SHIPPED else f"version {number}"


async def select_version[Loaded](
    source: VersionSource | None, feature: str, shipped: Weights, load: Callable[[Weights], Loaded]
) -> tuple[VersionSelection, Loaded]:
    """Call `load` on each version, newest first, and return the first that succeeds with its result."""

    def open_version(version: VersionArchive) -> Loaded:
        return load(unpack_version(version, shipped))

    skipped_versions: dict[int, str] = {}
    while source and (
        candidate := await source.find_newest_version(
            feature, below=min(skipped_versions, default=_MAX_VERSION_NUMBER)
        )
    ):
        number, version = candidate
        try:
            return VersionSelection(number, version.checksum, skipped_versions), await asyncio.to_thread(
                open_version, version
            )
        except UnusableVersionError as error:
            skipped_versions[number] = str(error)
        except Exception:  # if the fault is not this version's, the shipped model raises it again
            skipped_versions[number] = "could not be loaded"
    return VersionSelection(SHIPPED, "", skipped_versions), await asyncio.to_thread(load, shipped)
