"""The /topics command."""
