"""One package per platform. Each translates between its platform and `handlers.core`."""
