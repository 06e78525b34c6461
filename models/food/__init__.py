"""Weights, loader, trainer and retrainer of the free-food classifiers."""
