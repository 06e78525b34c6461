"""Loads the active version of each model, and reloads it when the stored version changes."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from common.errors import UserError
from models.feature import Feature, Model
from models.features import FEATURES
from models.retraining.version import SHIPPED
from services.inference.version_selection import (
    VersionSelection,
    VersionSource,
    format_version_name,
    select_version,
)
from services.settings import Settings

POLL_INTERVAL_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedModel[Query, Result]:
    """The active model of a feature, and its version."""

    feature: Feature[Query, Result]
    model: Model[Query, Result]
    version: str  # part of every cache key; it changes whenever any file does
    selection: VersionSelection
    override_files: Mapping[str, bytes]  # for a job, which loads the same version in its own process


class ModelRegistry:
    """Without `versions`, only the shipped models are loaded."""

    def __init__(self, settings: Settings, versions: VersionSource | None = None) -> None:
        self._settings, self._versions = settings, versions
        self._models: dict[str, LoadedModel[Any, Any]] = {}
        self._load_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def loaded(self) -> Mapping[str, LoadedModel[Any, Any]]:
        return self._models

    async def get_model[Query, Result](self, feature: Feature[Query, Result]) -> LoadedModel[Query, Result]:
        """Return the active model, loading it on first use. A failed load is retried on the next call."""
        if feature.name not in self._models:
            async with self._load_locks[feature.name]:
                if feature.name not in self._models:
                    await self._load_model(feature)
        return self._models[feature.name]

    async def preload_models(self) -> None:
        """Load every model, so that the first command is not slow. A failure is logged, not raised."""
        for feature in FEATURES.values():
            try:
                await self.get_model(feature)
            except UserError as error:
                log.warning("The %s model is not ready; the others still work. %s", feature.name, error)
            except Exception:
                log.exception("The %s model failed to load; the others still work", feature.name)

    async def reload_changed_models(self, head_versions: Mapping[str, int]) -> None:
        """Reload the models whose head version changed. The old model serves until the new one is loaded."""
        for name in list(self._models):
            async with self._load_locks[name]:
                if (loaded := self._models[name]).selection.head != head_versions.get(name, SHIPPED):
                    await self._load_model(loaded.feature)
                    log.info(
                        "Now serving %s of %s",
                        format_version_name(self._models[name].selection.number),
                        name,
                    )

    async def _load_model(self, feature: Feature[Any, Any]) -> None:
        shipped = feature.get_shipped_weights(self._settings.encoder_dir)
        selection, (weights, model) = await select_version(
            self._versions, feature.name, shipped, lambda weights: (weights, feature.load_model(weights))
        )
        for warning in selection.format_warnings(feature.name):
            log.warning("%s", warning)
        shipped_checksum = await asyncio.to_thread(lambda: shipped.shipped_checksum)
        version = shipped_checksum[:12] + selection.checksum[:12]
        self._models[feature.name] = LoadedModel(feature, model, version, selection, weights.override_files)
