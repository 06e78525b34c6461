"""The sentiment model: its weights, training and comparison with the classic engines."""
