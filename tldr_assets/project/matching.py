"""A day's matches, with all that the project adds to the logic: its settings, ratings and reranker."""

from collections.abc import Collection
from datetime import date
from functools import partial

import polars as pl

from tldr_assets.briefing.matching import match_day
from tldr_assets.briefing.rerank import rerank
from tldr_assets.project.build import Build
from tldr_assets.project.fingerprints import window
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.ratings import ratings_of
from tldr_assets.sources.torch_models import load_judge
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.matching import MATCHES
from tldr_assets.tables.table import Table


def match(
    build: Build, day: date, inputs: dict[str, pl.DataFrame], *, also: Collection[str] = (), read_only: bool = False
) -> pl.DataFrame:
    """Rows of `matches`, from the inputs that its recipe names."""
    found = scoring_task(build, day, inputs, also=also, read_only=read_only)()
    if (reranker := build.settings.matching.reranker) and found.height:
        return rerank(found, inputs["requests"], inputs["content"], load_judge(reranker, build.project.home))
    return found


def scoring_task(
    build: Build, day: date, inputs: dict[str, pl.DataFrame], *, also: Collection[str] = (), read_only: bool = False
) -> partial[pl.DataFrame]:
    """All but the reranker, as a call that needs nothing of the project, so that a cluster can make it."""
    frames = dict(inputs)
    frames["reference"] = frames.pop("reference_knowledge")
    ratings = ratings_of(build).for_day(day, frames["requests"], remember=not read_only)
    return partial(match_day, day, **frames, ratings=ratings, also=also, settings=build.settings.matching)


def match_stored_day(
    build: Build, day: date, *, requests: pl.DataFrame | None = None, also: Collection[str] = ()
) -> pl.DataFrame:
    """The same from the stored tables, for other requests if they are given. Nothing is written."""
    given = {} if requests is None else {"requests": requests}
    return match(build, day, stored_inputs(build, MATCHES, day, given), also=also, read_only=True)


def stored_inputs(build: Build, table: Table, day: date, given: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """What a table's asset would be handed for the day, with the `given` frames in place of the stored ones."""
    recipe = RECIPES[table.name]
    days = {one: [day if one.daily else UNDATED] for one in recipe.inputs}
    days |= {one: window(day, build.settings) for one in recipe.look_back}
    return {one.name: given[one.name] if one.name in given else build.read(one, at) for one, at in days.items()}
