"""Ranking the articles that one Wikipedia lacks. Frames in and out: no dump, store or request is touched here."""
