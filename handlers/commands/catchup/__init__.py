"""/catchup, and the history and job helpers that /trending and /mood share with it."""
