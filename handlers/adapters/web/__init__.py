"""The web chat and the JSON API behind it."""
