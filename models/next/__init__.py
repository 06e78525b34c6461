"""The next-word model: its weights, and the code that loads and trains them."""
