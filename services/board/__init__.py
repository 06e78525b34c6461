"""The free-food board: its listings, their notifications and its published links."""
