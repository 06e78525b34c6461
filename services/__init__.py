"""Stateful services and I/O: inference, the board, retraining, jobs, server settings and the database."""
