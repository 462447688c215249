"""Testing a bundle before it may be released."""
