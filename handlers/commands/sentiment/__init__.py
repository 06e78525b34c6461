"""The /sentiment command."""
