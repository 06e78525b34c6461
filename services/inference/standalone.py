"""Opens an analyzer or a model's weights for one CLI run, without the service container."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from models.feature import Feature
from models.weights import Weights
from services.inference.analyzer import Analyzer
from services.inference.model_registry import ModelRegistry
from services.inference.version_selection import VersionSource, select_version
from services.settings import Settings, read_settings

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_analyzer(feature: Feature[Any, Any]) -> AsyncIterator[Analyzer]:
    """Yield an analyzer with the active version of `feature` loaded, so that a load failure is one error."""
    settings = read_settings()
    async with _open_versions(settings) as versions:
        models = ModelRegistry(settings, versions)
        await models.get_model(feature)
        analyzer = Analyzer(settings, models)
        try:
            await analyzer.connect_cache()
            yield analyzer
        finally:
            await analyzer.close()


async def load_active_weights(feature: Feature[Any, Any]) -> Weights:
    """Return the weights of the version that the bot would serve."""
    settings = read_settings()
    async with _open_versions(settings) as versions:
        shipped = feature.get_shipped_weights(settings.encoder_dir)
        selection, weights = await select_version(versions, feature.name, shipped, lambda weights: weights)
    for warning in selection.format_warnings(feature.name):
        log.warning("%s", warning)
    return weights


@asynccontextmanager
async def _open_versions(settings: Settings) -> AsyncIterator[VersionSource | None]:
    if settings.database_url is None and not settings.sqlite_path.exists():
        yield None
        return
    # Start-up boundary: without a database there is no retrained version, and SQLAlchemy is not needed.
    from services.database.engine import has_table, open_database, translate_database_errors
    from services.retraining.repository import VersionRepository

    async with open_database(settings, read_only=True) as database:
        with translate_database_errors():
            yield VersionRepository(database) if await has_table(database, "model_versions") else None
