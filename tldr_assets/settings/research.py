"""Which works are collected, and how research is measured."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from tldr_assets.settings.section import Many, Section, Text

Counting = Literal["full", "fractional"]


def _openalex_id(pattern: str, example: str) -> AfterValidator:
    def spell(given: str) -> str:
        if not (found := re.fullmatch(rf"(?:https?://openalex\.org/)?({pattern})", given, re.IGNORECASE)):
            raise ValueError(f"should be like {example}, not {given!r}")
        return found[1].lower() if "/" in found[1] else found[1].upper()

    return AfterValidator(spell)


TopicId = Annotated[str, _openalex_id(r"T\d+|(?:subfields|fields|domains)/\d+", "T10091, subfields/2739 or fields/27")]
JournalId = Annotated[str, _openalex_id(r"S\d+", "S137773608")]
InstitutionId = Annotated[str, _openalex_id(r"I\d+", "I136199984")]
CountryCode = Annotated[str, Field(pattern=r"^[A-Za-z]{2}$"), AfterValidator(str.upper)]


class WorksQuery(Section):
    """A work must meet every condition that is given, and any one value of a list."""

    name: Text = Field(description="What messages and reports call it.")
    topics: Many[TopicId] = Field(default=(), description="Topics, or subfields, fields or domains.")
    journals: Many[JournalId] = Field(default=(), description="Journals, conferences or other sources.")
    institutions: Many[InstitutionId] = Field(default=(), description="Institutions of any author.")
    search: Text | None = Field(default=None, description="Words to search for.")
    filter: Text | None = Field(default=None, description="Any of OpenAlex's filters, as its API takes them.")
    from_date: date | None = Field(default=None, description="The first day of publication.")
    to_date: date | None = Field(default=None, description="The last day of publication.")
    only_with_doi: bool = Field(default=False, description="Leave out works without a DOI.")
    daily: bool = Field(default=True, description="Put newly published papers into the daily report.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.topics or self.journals or self.institutions or self.search or self.filter):
            raise ValueError("needs topics, journals, institutions, a search or a filter")
        if len({topic.rstrip("0123456789") for topic in self.topics}) > 1:
            raise ValueError("has topics of different levels; give each level a query of its own")
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise ValueError("has a from_date after its to_date")
        return self


class OpenAlexSettings(Section):
    queries: Many[WorksQuery] = Field(default=(), description="The works to collect. With none, nothing is fetched.")
    key: SecretStr | None = Field(default=None, description="The API key; better set in the environment.")
    url: Text = Field(default="https://api.openalex.org", description="The API.")
    recent_days: int = Field(default=14, ge=0, le=90, description="A paper this recent enters the daily report.")
    recent_limit: int = Field(default=2000, ge=1, description="The most recent papers that one poll of a query takes.")
    every_hours: float = Field(default=6, gt=0, description="How often a query is polled for recent papers.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({query.name for query in self.queries}) < len(self.queries):
            raise ValueError("has two queries with one name")
        return self


class WorldBankSettings(Section):
    indicators: Many[Annotated[str, Field(pattern=r"^\w[\w.]*$")]] = Field(
        default=(), description="Codes such as NY.GDP.MKTP.CD. With none, nothing is fetched."
    )
    countries: Many[CountryCode] = Field(default=(), description="ISO alpha-2 codes; by default, all.")
    url: Text = Field(default="https://api.worldbank.org/v2", description="The API.")


class GenderSettings(Section):
    enabled: bool = Field(default=False, description="Estimate women's share of authors from given names.")
    names: Text | None = Field(default=None, description="A file of `name, female`; by default, the `gender` extra's.")
    certainty: float = Field(default=0.7, gt=0.5, le=1, description="A name that is less certain is not classified.")
    min_papers: int = Field(default=11, ge=3, description="The fewest papers with a classified author behind a share.")
    min_authors: int = Field(default=5, ge=3, description="The fewest classified people behind a share.")


class ResearchSettings(Section):
    counting: Counting = Field(default="full", description="`full`, or `fractional` to share a paper among authors.")
    from_year: int = Field(default=2014, description="The first year of every indicator.")
    to_year: int | None = Field(default=None, description="The last; by default, the latest.")
    level: Literal["domain", "field", "subfield"] = Field(default="subfield", description="The topics measured.")
    topic_percentile: float = Field(
        default=75, ge=0, le=100, description="Measure topics with more papers than this percentile; 0 for all."
    )
    rca_by: Literal["citations", "papers"] = Field(default="citations", description="Which RCA the page shows.")
    rca_min_papers: int = Field(default=10, ge=1, description="The fewest papers on the topic for an RCA.")
    rca_min_total: int = Field(default=11, ge=1, description="The fewest papers on all measured topics for an RCA.")
    rca_cap: float | None = Field(default=6, gt=1, description="The highest RCA by citations.")
    diversity_min_tags: int = Field(default=11, ge=1, description="The fewest topic tags for a diversity.")
    similarity_min_papers: int = Field(default=3, ge=1, description="The fewest abstracts for a country's vector.")
    similarity_min_countries: int = Field(default=6, ge=2, description="The fewest countries to compare.")
    similar_countries: int = Field(default=5, ge=1, description="How many nearest countries are kept.")
    industry: Many[Text] = Field(default=(), description="Ids, or words of names, of institutions that are industry.")
    not_industry: Many[Text] = Field(default=(), description="Likewise, of those that aren't. It has the last word.")
    open_access_journals: Many[Text] = Field(default=(), description="Ids or names of further open-access journals.")
    country_names: dict[str, CountryCode] = Field(
        default={}, description="Your names for countries, with their codes: understood in input, and shown."
    )
    search_export: Literal["rebuild", "add"] = Field(
        default="rebuild", description="Whether a release replaces the search server's index of works, or adds to it."
    )
    refresh_days: int = Field(default=30, ge=0, description="What was collected this long ago is collected again.")
    openalex: OpenAlexSettings = Field(default_factory=OpenAlexSettings)
    world_bank: WorldBankSettings = Field(default_factory=WorldBankSettings)
    gender: GenderSettings = Field(default_factory=GenderSettings)
