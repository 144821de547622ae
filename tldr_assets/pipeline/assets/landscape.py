from collections.abc import Iterator
from datetime import date

import polars as pl

from tldr_assets.errors import StoreError
from tldr_assets.landscape.map import fit_map, leaves_some_out, mappable, place_articles
from tldr_assets.landscape.topics import assign_topics, measure_topics
from tldr_assets.pipeline.declare import all_days, each_day
from tldr_assets.pipeline.step import Step
from tldr_assets.project.plan import REFIT_TAG, map_is_due
from tldr_assets.project.reading import in_batches
from tldr_assets.project.vectors import map_basis
from tldr_assets.sources.devices import choose_device
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.map import MAP_MODEL, UMAP_COORDS
from tldr_assets.tables.topics import CONTENT_TOPICS, TOPIC_METRICS


@all_days(CONTENT_TOPICS)
def content_topics(step: Step, content: pl.DataFrame, embeddings: pl.DataFrame) -> pl.DataFrame:
    """The source's own topics, else the nearest in the taxonomy."""
    if content.is_empty():
        return CONTENT_TOPICS.empty()
    return assign_topics(content, embeddings, step.project.encoder, step.settings.topics)


@each_day(TOPIC_METRICS)
def topic_metrics(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """Volume, share, source diversity, and burst against the trailing days."""
    return measure_topics(day, **frames)


# The first fit compiles for about a minute, so it goes after everything else.
@all_days(MAP_MODEL, "umap", priority=-2)
def map_model(step: Step) -> pl.DataFrame:
    """Fitted once, and again when the corpus has grown tenfold or the run has the tag `tldr/refit_map`."""
    days = step.build.current_days(EMBEDDINGS)
    if REFIT_TAG not in step.context.run.tags and not map_is_due(step.build, days):
        return step.build.read(MAP_MODEL, [UNDATED])
    store, settings = step.project.store(EMBEDDINGS.role), step.settings.map

    def batches(choosy: bool) -> Iterator[pl.DataFrame]:
        for batch in in_batches(days):
            rows = store.read(EMBEDDINGS, batch)
            yield mappable(rows, store.read(CONTENT, batch), settings) if choosy else rows

    # While every article is left out, a fit on them all gives later ones somewhere to go.
    choosy = leaves_some_out(settings) and any(rows.height for rows in batches(True))
    size, device = step.build.items_on(days), choose_device(step.settings.device)
    return fit_map(batches(choosy), settings, corpus_size=size, fitted_with=map_basis(step.build), device=device)


@all_days(UMAP_COORDS, "faiss", priority=-2)
def umap_coords(step: Step, content: pl.DataFrame, embeddings: pl.DataFrame, map_model: pl.DataFrame) -> pl.DataFrame:
    """Its place on the map, which stays the same until the map is refitted."""
    if embeddings.height and map_model.height and map_model["fitted_with"][0] != map_basis(step.build):
        raise StoreError("The map was fitted with another model or other settings; materialize map_model first")
    settings, device = step.settings.map, choose_device(step.settings.device)
    return place_articles(mappable(embeddings, content, settings), map_model, settings, device)
