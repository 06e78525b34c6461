"""Refits a model on the operator's rows, and decides whether to promote it."""
