"""Topic classification and key phrases for one message."""
