"""The JSON API. docs/http-api.md describes it."""
