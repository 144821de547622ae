"""A project's article recommendations: from its dumps to a release, and from the live release to answers."""
