"""Logging, metrics, health checks and diagnostics."""
