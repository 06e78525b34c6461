"""Catch-up: separates interleaved conversations and summarizes them with quotations."""
