"""Weights and model cards, and the code that loads, trains and evaluates them."""
