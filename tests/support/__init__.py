"""What the tests share: the real process, real servers, and a stand-in for Discord."""
