"""A project folder: its settings, its stores, and what is built or stale. Quick to import, with no Dagster."""
