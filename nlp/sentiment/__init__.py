"""Sentiment and emotions: the fine-tuned model, the classic engines and a channel's mood."""
