"""Metrics and data splits shared by training, retraining and evaluation."""
