"""Ranking the articles that a Wikipedia lacks. Frames in and frames out, as in `briefing`."""
