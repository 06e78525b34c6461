"""The topic heads, and how they are trained."""
