"""The assets. Each is a description and one call; a daily one has its inputs in `project.lineage`."""
