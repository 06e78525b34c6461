"""Weights, training, validation and the dataset report of the odds model."""
