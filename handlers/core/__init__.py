"""The platform-neutral interface between adapters and commands."""
