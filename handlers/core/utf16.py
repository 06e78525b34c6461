"""Length and truncation in UTF-16 code units, in which chat platforms count their limits."""


def count_utf16_units(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, an upper bound on its length in characters."""
    return len(text.encode("utf-16-le", "replace")) // 2


def truncate_utf16(text: str, limit: int) -> str:
    """Cut `text` to at most `limit` (1 or more) UTF-16 code units, ending in an ellipsis if it was longer."""
    if count_utf16_units(text) <= limit:
        return text
    return text.encode("utf-16-le", "replace")[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…"
