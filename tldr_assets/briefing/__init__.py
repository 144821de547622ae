"""From articles to report entries. Frames in and frames out: no Dagster, storage, clock or environment."""
