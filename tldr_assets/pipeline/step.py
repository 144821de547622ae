"""What an asset's function is given besides its inputs."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import dagster as dg

from tldr_assets.project.build import Build
from tldr_assets.project.folder import Project
from tldr_assets.settings.project import Settings


@dataclass(frozen=True)
class Step:
    context: dg.AssetExecutionContext
    build: Build
    days: list[date]  # every partition of the run, those without input included

    @property
    def project(self) -> Project:
        return self.build.project

    @property
    def settings(self) -> Settings:
        return self.build.settings

    def show(self, day: date, metadata: dict[str, Any]) -> None:
        """Add to what the UI shows for one day of the asset."""
        self.context.add_asset_metadata(metadata, partition_key=day.isoformat())
