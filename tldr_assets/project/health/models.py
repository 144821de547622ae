"""The models. One that isn't on this machine yet is downloaded."""

from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check


def _embeddings(project: Project) -> str:
    settings = project.settings.embeddings
    if settings.method == "tfidf":
        return "TF-IDF, fitted on the project's own articles"
    return f"{settings.model_name}, {project.encoder.encode(['A test.']).shape[1]} dimensions"


embeddings = Check("embeddings", _embeddings)
