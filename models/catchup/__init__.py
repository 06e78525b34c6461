"""The reply-link model, and the analyses of a chat that use it."""
