"""The /trending command."""
