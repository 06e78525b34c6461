"""The free-food board: its listener, commands and buttons."""
