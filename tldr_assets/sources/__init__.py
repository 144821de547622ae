"""The outside world, turned into landed records."""
