"""The checks of `pizzabot doctor` that concern no chat platform."""

from collections.abc import AsyncIterator

from common.errors import UserError
from models.features import FEATURES
from services.database.engine import open_database
from services.inference.model_registry import ModelRegistry
from services.inference.redis_cache import RedisCache
from services.observability.results import DiagnosticResult
from services.retraining.repository import VersionRepository
from services.settings import Settings

SLOW_REDIS_SECONDS = 0.02  # longer than a model takes for a chat message


async def run_diagnostics(settings: Settings) -> AsyncIterator[DiagnosticResult]:
    """Check Redis, the database and each model."""
    yield await _check_redis(settings)
    try:
        async with open_database(settings) as database:
            location = "At DATABASE_URL" if settings.database_url else str(settings.sqlite_path)
            yield DiagnosticResult("Database", "ok", f"{location}, up to date.")
            async for result in _check_models(ModelRegistry(settings, VersionRepository(database))):
                yield result
    except UserError as error:
        yield DiagnosticResult("Database", "problem", str(error))
        async for result in _check_models(ModelRegistry(settings)):
            yield result


async def _check_redis(settings: Settings) -> DiagnosticResult:
    if settings.redis_url is None:
        return DiagnosticResult(
            "Redis", "note", "Not set, so each process has its own cache. REDIS_URL shares one."
        )
    try:
        cache = RedisCache(settings.redis_url.get_secret_value(), settings.cache_seconds)
    except UserError as error:
        return DiagnosticResult("Redis", "problem", str(error))
    try:
        latency = await cache.measure_latency()
    finally:
        await cache.close()
    if latency is None:
        advice = "Start it, or correct the address and password in REDIS_URL."
        return DiagnosticResult("Redis", "problem", f"Not answering. {advice}")
    summary = f"Answering in {1000 * latency:,.1f} ms."
    if latency > SLOW_REDIS_SECONDS:
        return DiagnosticResult(
            "Redis", "note", f"{summary} Every uncached query waits that long; host it nearer."
        )
    return DiagnosticResult("Redis", "ok", summary)


async def _check_models(registry: ModelRegistry) -> AsyncIterator[DiagnosticResult]:
    for name, feature in FEATURES.items():
        subject = f"Model: {name}"
        try:
            selection = (await registry.get_model(feature)).selection
        except UserError as error:
            yield DiagnosticResult(subject, "problem", str(error))
        except Exception as error:  # each model library raises its own type for a corrupt file
            yield DiagnosticResult(
                subject, "problem", f"Does not load ({type(error).__name__}). Reinstall Pizzabot."
            )
        else:
            warnings = " ".join(selection.format_warnings(name))
            summary = f"Version {selection.number} loads." if selection.number else "The shipped model loads."
            yield DiagnosticResult(subject, "problem" if warnings else "ok", warnings or summary)
