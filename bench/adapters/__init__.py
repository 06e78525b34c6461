"""The real process, through the fake Discord server, HTTP and the terminal."""
