"""Next-word suggestions: /next and the completion listener."""
