"""Training stages of the sentiment model. Those that import PyTorch need the `train` extra."""
