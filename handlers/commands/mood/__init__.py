"""The /mood command."""
