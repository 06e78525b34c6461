"""/admin status."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from handlers.core.cards import Card, Field, Highlight, Text, Time, join_lines
from handlers.core.command import Access, define_command
from handlers.core.context import Context
from models.features import FEATURES

if TYPE_CHECKING:
    from services.container import Services

_REDIS_STATES = {None: "not set", True: "working", False: "not answering; caching in this process only"}


@define_command("admin status", "Show how the bot is doing", example="/admin status", access=Access.OPERATOR)
async def show_status(context: Context) -> Card:
    """Show this process's readiness, model versions, latencies and load."""
    services = context.services
    checks = await services.health.run_checks()
    components = [
        f"{name.capitalize()}: {'working' if is_ready else 'not ready'}" for name, is_ready in checks.items()
    ]
    latencies = [_format_latency(*entry) for entry in sorted(services.metrics.recent_seconds.items())]
    load = (
        f"Commands: {services.admission.in_flight:,}. Jobs: {services.jobs.active_count}. "
        f"Listener events: {context.runtime.listener_queue.event_count:,}."
    )
    return Card(
        "Status of this process",
        ["Started ", Time(datetime.fromtimestamp(services.metrics.start_time, UTC), "relative")],
        tone="good" if all(checks.values()) else "warning",
        fields=[
            Field(
                "Components",
                join_lines([*components, f"Redis: {_REDIS_STATES[services.analyzer.redis_available]}"]),
            ),
            Field("Models", join_lines(_describe_model(services, name) for name in FEATURES)),
            Field("Latency of recent commands", join_lines(latencies) or "None yet"),
            Field("In flight", load),
        ],
    )


def _describe_model(services: Services, name: str) -> Text:
    loaded, stats = services.models.loaded.get(name), services.analyzer.get_queue_stats().get(name)
    if loaded is None:
        return [Highlight(name), ": not loaded"]
    version = f"version {loaded.selection.number}" if loaded.selection.number else "shipped"
    if stats is None:
        return [Highlight(name), f": {version}, no queries yet"]
    hit_rate = 1 - (stats.computed_count + stats.queued_count) / stats.query_count
    counts = f"{stats.query_count:,} queries, {hit_rate:.0%} cache hits, {stats.queued_count:,} queued"
    return [Highlight(name), f": {version}, {counts}"]


def _format_latency(command_name: str, durations_seconds: Collection[float]) -> str:
    ordered = sorted(durations_seconds)
    median, p99 = (1000 * ordered[int(quantile * len(ordered))] for quantile in (0.5, 0.99))
    return f"/{command_name}: median {median:,.1f} ms, p99 {p99:,.1f} ms"


COMMANDS = (show_status,)
