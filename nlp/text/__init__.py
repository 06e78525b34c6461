"""Text utilities shared by the features: markup, language detection and spans."""
