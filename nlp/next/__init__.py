"""Next-word suggestions: an LSTM mixed with n-gram tables."""
