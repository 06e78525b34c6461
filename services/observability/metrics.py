"""Metrics for Prometheus and /admin status. No label identifies a user or a server."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import override

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from common.errors import OverloadedError, UserError
from services.inference.admission import AdmissionController
from services.inference.analyzer import Analyzer
from services.inference.model_registry import ModelRegistry
from services.jobs.runner import JobRunner

RECENT_SAMPLE_COUNT = 1000
_BUCKETS_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 3, 10, 60)


class Metrics(Collector):
    """Records command and listener outcomes, and collects the other services' counters on demand."""

    def __init__(
        self, admission: AdmissionController, analyzer: Analyzer, jobs: JobRunner, models: ModelRegistry
    ) -> None:
        self._admission, self._analyzer, self._jobs, self._models = admission, analyzer, jobs, models
        self.start_time = time.time()
        self.recent_seconds: defaultdict[str, deque[float]] = defaultdict(
            partial(deque, maxlen=RECENT_SAMPLE_COUNT)
        )
        self._registry = CollectorRegistry()
        self._command_seconds = Histogram(
            "pizzabot_command_seconds",
            "Time from a command to its card",
            ["command", "outcome"],
            buckets=_BUCKETS_SECONDS,
            registry=self._registry,
        )
        self._listener_events = Counter(
            "pizzabot_listener_events",
            "Platform events by outcome: delivered, shed, dropped or failed",
            ["platform", "outcome"],
            registry=self._registry,
        )
        self._adapter_up = Gauge(
            "pizzabot_adapter_up",
            "Whether the adapter receives events",
            ["platform"],
            registry=self._registry,
        )
        self._adapter_commands = Counter(
            "pizzabot_adapter_commands",
            "Commands and controls received",
            ["platform"],
            registry=self._registry,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    @contextmanager
    def time_command(self, command: str) -> Iterator[None]:
        """Record the block's duration and outcome under `command`."""
        start_time, outcome = time.perf_counter(), "failed"
        try:
            yield
            outcome = "answered"
            self.recent_seconds[command].append(time.perf_counter() - start_time)
        except UserError as error:
            outcome = "busy" if isinstance(error, OverloadedError) else "refused"
            raise
        finally:
            self._command_seconds.labels(command, outcome).observe(time.perf_counter() - start_time)

    def add_adapter(self, platform: str, is_ready: Callable[[], bool]) -> None:
        """Report `is_ready()` as the platform's `pizzabot_adapter_up`."""
        self._adapter_up.labels(platform).set_function(is_ready)

    def record_adapter_command(self, platform: str) -> None:
        """Count one command that an adapter dispatched."""
        self._adapter_commands.labels(platform).inc()

    def record_listener_event(self, platform: str, outcome: str) -> None:
        """Count one event of the listener queue."""
        self._listener_events.labels(platform, outcome).inc()

    def render_exposition(self) -> bytes:
        """Return all metrics in the Prometheus text format."""
        return generate_latest(self._registry)

    @override
    def collect(self) -> Iterator[Metric]:
        queries = CounterMetricFamily("pizzabot_queries", "Queries to a model", labels=["feature"])
        cache_misses = CounterMetricFamily(
            "pizzabot_cache_misses", "Queries that it computed", labels=["feature"]
        )
        queue_depth = GaugeMetricFamily("pizzabot_queue_depth", "Queries waiting for it", labels=["feature"])
        for name, stats in self._analyzer.get_queue_stats().items():
            queries.add_metric([name], stats.query_count)
            cache_misses.add_metric([name], stats.computed_count)
            queue_depth.add_metric([name], stats.queued_count)
        versions = GaugeMetricFamily("pizzabot_model_version", "0 is the shipped model", labels=["feature"])
        for name, loaded in self._models.loaded.items():
            versions.add_metric([name], loaded.selection.number)
        yield from (queries, cache_misses, queue_depth, versions)
        yield GaugeMetricFamily(
            "pizzabot_commands_in_flight", "Commands being answered", self._admission.in_flight
        )
        yield GaugeMetricFamily("pizzabot_jobs", "Jobs running or waiting", self._jobs.active_count)
        if (redis_up := self._analyzer.redis_available) is not None:
            yield GaugeMetricFamily("pizzabot_redis_up", "Whether Redis is answering", redis_up)
