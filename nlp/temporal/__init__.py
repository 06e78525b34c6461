"""Parses dates, times, ranges and recurrences in English text."""
