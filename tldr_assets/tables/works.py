"""Scholarly works, and who and what they name. All are part of the `research` release."""

import polars as pl

from tldr_assets.tables.table import TEXTS, Column, Table

WORK_ID = Column("work_id", pl.String, "The work's OpenAlex id, such as W2741809807.")
TOPIC_ID = Column("topic_id", pl.String, "The topic's OpenAlex id, such as T10091 or subfields/2739.")
INSTITUTION_ID = Column("institution_id", pl.String, "The institution's OpenAlex id.")
COUNTRY = Column("country", pl.String, "The country's ISO alpha-2 code.")
YEAR = Column("year", pl.Int32, "The year of publication.")
NAME = Column("name", pl.String, "Its name.")
_POSITION = Column("position", pl.Int32, "The author's place in the work's list, from 1.")
_SHARE = Column("share", pl.Float64, "Its part of the work under fractional counting; a work's parts add up to 1.")
_PLACE = (Column("latitude", pl.Float64, "Degrees north."), Column("longitude", pl.Float64, "Degrees east."))


def released(name: str, grain: str, key: tuple[Column, ...], *columns: Column) -> Table:
    return Table(name, grain, tuple(column.name for column in key), (*key, *columns), role="warehouse", daily=False)


WORKS = released(
    "works",
    "scholarly work, in its newest version",
    (WORK_ID,),
    Column("doi", pl.String, "Its DOI, in lower case; null if it has none."),
    Column("title", pl.String, "Its title."),
    Column("abstract", pl.String, "Its abstract; null if OpenAlex has none."),
    Column("title_only", pl.Boolean, "Whether it lacks an abstract."),
    YEAR,
    Column("published_on", pl.Date, "The day of publication."),
    Column("type", pl.String, "Such as article, book or preprint."),
    Column("journal_id", pl.String, "Where it first appeared."),
    Column("citations", pl.Int64, "How many works cite it."),
    Column("open_access", pl.String, "The work's own status: gold, green, hybrid, bronze, diamond or closed."),
    Column("is_retracted", pl.Boolean, "Whether it has been retracted."),
    Column("authors_complete", pl.Boolean, "False if its list of authors was, or may have been, cut short."),
)
AUTHORS = released(
    "authors",
    "author whom OpenAlex has identified",
    (Column("author_id", pl.String, "The author's OpenAlex id."),),
    NAME,
    Column("orcid", pl.String, "The ORCID."),
)
AUTHORSHIPS = released(
    "authorships",
    "author of a work",
    (WORK_ID, _POSITION),
    Column("author_id", pl.String, "The author; null if not identified."),
    NAME,
    Column("countries", TEXTS, "Where the author worked, as ISO alpha-2 codes."),
)
AFFILIATIONS = released("affiliations", "institution of an author of a work", (WORK_ID, _POSITION, INSTITUTION_ID))
INSTITUTIONS = released(
    "institutions",
    "institution that a work names",
    (INSTITUTION_ID,),
    NAME,
    Column("ror", pl.String, "Its ROR id."),
    Column("type", pl.String, "Such as education, company or government."),
    Column("is_industry", pl.Boolean, "Whether it is a company; null if its type is unknown."),
    COUNTRY,
    Column("region", pl.String, "Its state or province."),
    Column("city", pl.String, "Its city."),
    *_PLACE,
)
JOURNALS = released(
    "journals",
    "journal, conference or repository",
    (Column("journal_id", pl.String, "Its OpenAlex id."),),
    NAME,
    Column("issn", pl.String, "Its linking ISSN."),
    Column("type", pl.String, "Such as journal, conference or repository."),
    Column("is_open_access", pl.Boolean, "Whether all that it publishes is open."),
)
TOPIC_HIERARCHY = released(
    "topic_hierarchy",
    "topic of a work, or level above one",
    (TOPIC_ID,),
    NAME,
    Column("level", pl.String, "domain, field, subfield or topic."),
    Column("parent_id", pl.String, "The one above it."),
)
WORK_TOPICS = released("work_topics", "topic of a work, at the lowest level", (WORK_ID, TOPIC_ID))
WORK_COUNTRIES = released("work_countries", "country of a work's authors", (WORK_ID, COUNTRY), _SHARE)
WORK_INSTITUTIONS = released("work_institutions", "institution of a work's authors", (WORK_ID, INSTITUTION_ID), _SHARE)

COUNTRIES = released(
    "countries",
    "country",
    (COUNTRY,),
    Column("iso3", pl.String, "Its alpha-3 code."),
    NAME,
    Column("continent", pl.String, "Africa, Americas, Asia, Europe or Oceania."),
    Column("region", pl.String, "The World Bank's region."),
    Column("income_level", pl.String, "The World Bank's income group."),
    Column("capital", pl.String, "Its capital."),
    Column("population", pl.Int64, "The World Bank's latest SP.POP.TOTL, if that has been collected."),
    *_PLACE,
)
COUNTRY_INDICATORS = released(
    "country_indicators",
    "World Bank indicator, country and year with a value",
    (Column("indicator", pl.String, "Its code."), COUNTRY, Column("year", pl.Int32, "The year.")),
    NAME,
    Column("value", pl.Float64, "Its value."),
)
RESEARCH_SOURCES = released(
    "research_sources",
    "file or query behind the release",
    (Column("number", pl.Int32, "The order of landing."),),
    Column("source", pl.String, "The file's or query's name."),
    Column("kind", pl.String, "works, institutions, countries or indicators."),
    Column("records", pl.Int64, "How many it gave."),
    Column("refused", pl.Int64, "How many more could not be read."),
    Column("note", pl.String, "What is missing or out of date, if anything."),
)
