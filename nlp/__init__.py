"""Text in, typed result out. No I/O, no asyncio and no knowledge of any platform."""
