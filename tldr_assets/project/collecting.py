"""Landing what a project's sources have."""

from datetime import datetime

from tldr_assets.project.folder import Project
from tldr_assets.sources.collect import Collected, collect


def collect_files(project: Project) -> Collected:
    """Cheap when nothing has changed, so every run starts with it."""
    with project.lock("collect"):
        return collect(project.home, project.landing, project.settings.intake, project.zone, datetime.now(project.zone))
