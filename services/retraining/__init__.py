"""Retraining, promotion and rollback of model versions."""
