"""Self-contained pages that need no network."""
