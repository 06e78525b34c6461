"""Long-running work, executed outside the bot process."""
