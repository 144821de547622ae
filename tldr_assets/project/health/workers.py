"""The Dask cluster, tried with one task."""

from tldr_assets.project.cluster.mapper import open_mapper
from tldr_assets.project.health.check import Check

cluster = Check("cluster", lambda project: open_mapper(project.settings).describe())
