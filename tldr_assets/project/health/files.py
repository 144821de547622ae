"""The files that the user writes."""

from tldr_assets.errors import SettingsError
from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check


def _readers(project: Project) -> str:
    roster = project.roster
    if roster.faults:
        raise SettingsError("\n".join(roster.faults))
    return f"{len(roster.readers):,}; requests: {sum(len(reader.requests) for reader in roster.readers):,}"


settings = Check("settings", lambda project: f"{project.home}, in the zone {project.settings.zone}")
readers = Check("readers", _readers)
reference = Check("reference", lambda project: f"known names: {len(project.known_names):,}")
