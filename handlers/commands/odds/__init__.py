"""The /pizza command."""
