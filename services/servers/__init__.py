"""Per-server settings and per-user opt-outs."""
