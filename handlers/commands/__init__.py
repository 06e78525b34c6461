"""Commands, each written once: plain arguments in, a card out."""
