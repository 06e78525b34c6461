"""The platform-neutral core, the commands, and one adapter per platform."""
