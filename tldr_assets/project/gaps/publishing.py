"""Releasing a pair beside the others."""

from tldr_assets.gaps.example import EXAMPLE_DAY
from tldr_assets.gaps.release import laid_over, pair_tables
from tldr_assets.project.gaps.work import Work
from tldr_assets.project.releases import own_releases
from tldr_assets.stores.releases.store import Version
from tldr_assets.tables.gaps import GAPS


def release_pair(work: Work) -> Version:
    """As the version of the dumps' date. It keeps that date's other pairs, and any that only the live version has."""
    frames = pair_tables(work.pair, work.day, work.sound_model(), work.scores(), work.titles())
    with work.project.lock("build_gaps"):
        releases = own_releases(work.project)
        manifest = releases.manifest(GAPS)
        live = manifest.live if manifest.live and EXAMPLE_DAY < manifest.live.day < work.day else None
        for version in filter(None, [manifest.of_day(work.day), live]):
            frames = laid_over(frames, {table: releases.read(version, table) for table in GAPS.tables})
        published = releases.publish(GAPS, work.day, frames)
        work.tidy()
    return published
