"""Code that every layer uses: errors, identifiers, and file readers and writers."""
