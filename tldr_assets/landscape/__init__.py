"""The corpus as a whole: its map and its topics. Frames in and frames out, as in `briefing`."""
