"""Extracts the events of a text and classifies whether each offers free food."""
