"""Landed works, one nested row each, as flat tables."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import polars as pl

from tldr_assets.landscape.research.countries import CountryNames
from tldr_assets.settings.research import ResearchSettings
from tldr_assets.tables import works as tables
from tldr_assets.tables.table import Table

LEVELS = ("topic", "subfield", "field", "domain")


def flatten_works(landed: pl.DataFrame, places: pl.DataFrame, settings: ResearchSettings) -> dict[Table, pl.DataFrame]:
    """`places` has institutions' own records. Where works describe one thing differently, the newest is believed."""
    names = CountryNames(settings.country_names)
    landed = landed.sort("updated_at", "work_id")
    people = _members(landed, "authorships", "work_id")
    named = _members(people.select("work_id", "position", "institutions"), "institutions", "work_id", "position")
    affiliations = named.select(tables.AFFILIATIONS.key).drop_nulls().unique()
    institutions = _institutions(named, places, names, settings)

    def located(rows: pl.DataFrame, column: str, find: Callable[[str], str | None]) -> pl.DataFrame:
        found = rows.select("work_id", "position", country=column).drop_nulls()
        return found.with_columns(_mapped(found["country"], find)).drop_nulls()

    given = pl.concat(
        [
            located(_each(people, "countries"), "countries", names.code),
            located(named, "country", names.code),
            affiliations.join(institutions, on="institution_id").select("work_id", "position", "country").drop_nulls(),
        ]
    )
    # Where OpenAlex has placed any author of a work, its countries stand, so that our counts agree with its own.
    unplaced = _each(people, "addresses").join(given, on="work_id", how="anti")
    countries = pl.concat([given, located(unplaced, "addresses", names.of_address)]).unique()
    listed = countries.group_by("work_id", "position").agg(countries=pl.col("country").sort())
    authorships = people.drop("countries").join(listed, on=["work_id", "position"], how="left")

    tags = _members(landed, "topics", "work_id")
    journals = _latest(landed["journal"].struct.unnest(), "journal_id")
    also_open = [name.casefold() for name in settings.open_access_journals]
    is_listed = pl.any_horizontal(pl.col("journal_id", "name").str.to_lowercase().is_in(also_open)).fill_null(False)
    frames = {
        tables.WORKS: landed.with_columns(
            pl.col("journal").struct.field("journal_id"), title_only=pl.col("abstract").is_null()
        ),
        tables.AUTHORS: _latest(people.select(tables.AUTHORS.schema.names()), "author_id"),
        tables.AUTHORSHIPS: authorships.with_columns(pl.col("countries").fill_null([])),
        tables.AFFILIATIONS: affiliations,
        tables.INSTITUTIONS: institutions,
        tables.JOURNALS: journals.with_columns(pl.col("is_open_access") | is_listed),
        tables.TOPIC_HIERARCHY: _hierarchy(tags),
        tables.WORK_TOPICS: tags.select("work_id", "topic_id").unique(),
        tables.WORK_COUNTRIES: author_shares(countries, "country"),
        tables.WORK_INSTITUTIONS: author_shares(affiliations, "institution_id"),
    }
    return {table: table.conform(frame) for table, frame in frames.items()}


def author_shares(places: pl.DataFrame, entity: str) -> pl.DataFrame:
    """Each author with a place has an equal part of the work, and splits it equally among their places."""
    part = 1 / (pl.col("position").n_unique().over("work_id") * pl.len().over("work_id", "position"))
    return places.with_columns(share=part).group_by("work_id", entity).agg(pl.col("share").sum().round(12))


def _each(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    return rows.select("work_id", "position", column).explode(column).drop_nulls(column)


def _members(rows: pl.DataFrame, column: str, *keys: str) -> pl.DataFrame:
    return rows.select(*keys, column).filter(pl.col(column).list.len() > 0).explode(column).unnest(column)


def _latest(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Each column's last known value."""
    return rows.drop_nulls(key).group_by(key).agg(pl.all().drop_nulls().last())


def _mapped(values: pl.Series, find: Callable[[str], str | None]) -> pl.Series:
    found = {value: find(value) for value in values.drop_nulls().unique()}
    return values.replace_strict(found, default=None, return_dtype=pl.String)


def _institutions(
    named: pl.DataFrame, places: pl.DataFrame, names: CountryNames, settings: ResearchSettings
) -> pl.DataFrame:
    described = pl.concat([places.join(named, on="institution_id", how="semi"), named], how="diagonal")
    institutions = _latest(described.select(places.columns), "institution_id")

    def among(words: Sequence[str]) -> pl.Expr:
        pattern = rf"(?i)(?:^|\W)(?:{'|'.join(map(re.escape, words))})(?:\W|$)"
        return pl.any_horizontal(pl.col("institution_id", "name").str.contains(pattern)) if words else pl.lit(False)

    is_industry = pl.when(among(settings.not_industry)).then(False).when(among(settings.industry)).then(True)
    return institutions.with_columns(
        _mapped(institutions["country"], names.code), is_industry=is_industry.otherwise(pl.col("type") == "company")
    )


def _hierarchy(tags: pl.DataFrame) -> pl.DataFrame:
    tags = tags.drop("work_id").unique(keep="last", maintain_order=True).with_columns(top_id=pl.lit(None, pl.String))
    levels = (
        tags.select(topic_id=f"{level}_id", name=level, level=pl.lit(level), parent_id=f"{above}_id")
        for level, above in pairwise((*LEVELS, "top"))
    )
    return _latest(pl.concat(levels), "topic_id")
