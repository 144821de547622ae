"""The works within the chosen years, in the forms that indicators share."""

from dataclasses import dataclass
from functools import cached_property

import orjson
import polars as pl

from tldr_assets.landscape.research.topics import ancestry
from tldr_assets.settings.research import ResearchSettings
from tldr_assets.tables.research import FILTERED_TOPICS

CELL = ["year", "topic_id", "country"]
# Sums of fractions differ in their last digits with the order of the rows.
DIGITS = 9


@dataclass(frozen=True)
class Corpus:
    """Here a work is a number, `work`, and codes are enums: joining and grouping by text takes several times longer."""

    settings: ResearchSettings
    works: pl.DataFrame
    work_topics: pl.DataFrame
    work_countries: pl.DataFrame
    topic_hierarchy: pl.DataFrame
    topic_frequency: pl.DataFrame

    @cached_property
    def papers(self) -> pl.DataFrame:
        """work, work_id, year, citations."""
        papers = self.works.select("work_id", "year", pl.col("citations").fill_null(0)).filter(in_years(self.settings))
        return papers.sort("work_id").with_row_index("work")

    @cached_property
    def measured(self) -> pl.DataFrame:
        """tag, topic_id: each lowest-level topic below a measured one."""
        kept = self.topic_frequency.filter("measured")
        return ancestry(self.topic_hierarchy).join(kept, on="topic_id", how="semi").sort("tag")

    @cached_property
    def tags(self) -> pl.DataFrame:
        """work, tag: a paper's lowest-level topics."""
        codes = _enum(self.topic_hierarchy["topic_id"])
        return self.numbered(self.work_topics.select("work_id", tag=pl.col("topic_id").cast(codes)))

    @cached_property
    def topics(self) -> pl.DataFrame:
        """work, topic_id: a paper's measured topics, once each."""
        codes = self.tags.schema["tag"]
        above = self.tags["tag"].replace_strict(*self.measured.select("tag", "topic_id").cast(codes), default=None)
        pairs = self.tags.select("work", topic_id=above.cast(codes)).drop_nulls()
        packed = pl.col("work").cast(pl.Int64) * 2**32 + pl.col("topic_id").to_physical()
        return pairs.filter(packed.is_first_distinct())

    @cached_property
    def countries(self) -> pl.DataFrame:
        return self.credit(self.work_countries, "country")

    @cached_property
    def cells(self) -> pl.DataFrame:
        """Each paper's `countries` with each of its `topics`."""
        return self.countries.join(self.topics, on="work")

    def numbered(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows of papers within the years, with `work` in the place of `work_id`."""
        ids = rows["work_id"]
        starts = ids.ne_missing(ids.shift())  # a work's rows are neighbours, so most need no look-up
        firsts = ids.filter(starts).to_frame().join(self._numbers, on="work_id", how="left", maintain_order="left")
        return rows.drop("work_id").with_columns(firsts["work"].gather(starts.cum_sum() - 1)).drop_nulls("work")

    @property
    def _numbers(self) -> pl.DataFrame:
        return self.papers.select("work_id", "work")

    def credit(self, shares: pl.DataFrame, entity: str) -> pl.DataFrame:
        """work, the entity, year, citations, and the entity's `weight` in the paper by the counting method."""
        rows = self.numbered(shares)
        return rows.select(
            "work",
            pl.col(entity).cast(_enum(rows[entity])),
            *self.papers.select("year", "citations")[rows["work"]],
            weight=pl.col("share") if self.settings.counting == "fractional" else pl.lit(1.0),
        )

    def labelled(self, indicator: pl.DataFrame) -> pl.DataFrame:
        """An indicator as it is published."""
        return indicator.with_columns(
            pl.col(pl.Float64).round(DIGITS),
            pl.selectors.enum().cast(pl.String),
            counting=pl.lit(self.settings.counting),
        )


def in_years(settings: ResearchSettings) -> pl.Expr:
    return pl.col("year").is_between(settings.from_year, settings.to_year or 9999)


def summarise_topics(corpus: Corpus) -> pl.DataFrame:
    """Rows of `filtered_topics`."""
    yearly = (
        corpus.topics.join(corpus.papers, on="work")
        .group_by("topic_id", "year")
        .agg(pl.sum("citations"), papers=pl.len())
    )
    below = corpus.measured.group_by("topic_id").agg(descendants="tag").join(corpus.topic_hierarchy, on="topic_id")
    return FILTERED_TOPICS.typed(corpus.labelled(yearly).join(below, on="topic_id"))


def count_gaps(corpus: Corpus) -> pl.DataFrame:
    """Rows of `research_coverage`."""

    def lacks(rows: pl.DataFrame) -> pl.Expr:
        return pl.len() - rows["work_id"].n_unique()

    counts = corpus.works.select(
        works=pl.len(),
        within_years=in_years(corpus.settings).sum(),
        without_year=pl.col("year").null_count(),
        without_doi=pl.col("doi").null_count(),
        without_abstract=pl.col("title_only").sum(),
        without_country=lacks(corpus.work_countries),
        without_topic=lacks(corpus.work_topics),
        with_authors_cut_short=pl.col("authors_complete").not_().sum(),
        retracted=pl.col("is_retracted").sum(),
    )
    return counts.cast(pl.Int64).unpivot(variable_name="measure").rename({"value": "works"})


def list_settings(settings: ResearchSettings) -> pl.DataFrame:
    """Rows of `research_settings`: all but those that say what to fetch, which may hold secrets."""
    values = settings.model_dump(mode="json", exclude={"openalex", "world_bank"})
    return pl.DataFrame({"setting": list(values), "value": [orjson.dumps(each).decode() for each in values.values()]})


def listed_settings(rows: pl.DataFrame) -> ResearchSettings:
    known = (row for row in rows.iter_rows() if row[0] in ResearchSettings.model_fields)
    return ResearchSettings(**{name: orjson.loads(value) for name, value in known})


def _enum(codes: pl.Series) -> pl.Enum:
    return pl.Enum(codes.unique().sort())
