"""Which Wikipedias are compared, and from which dumps."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from tldr_assets.settings.section import Many, Section, Text

_CODE = re.compile(r"[a-z]{2,12}(-[a-z]{1,12}){0,2}")
_RENAMED = {"be-x-old": "be-tarask"}  # its database keeps the old name


def language_code(typed: str) -> str:
    """`zh-yue`, whether given so or as `ZH_YUE`, `zh_yuewiki` or `zh-yue.wikipedia.org`."""
    code = re.sub(r"(wiki|(\.m)?\.wikipedia(\.org)?)$", "", typed.strip().lower()).replace("_", "-")
    return _RENAMED.get(code, code)


def _checked_code(typed: Any) -> str:
    if not _CODE.fullmatch(code := language_code(str(typed))):
        raise ValueError(f"should be a Wikipedia's language code, such as en or zh-yue, not {typed!r}")
    return code


class Pair(Section):
    source: Annotated[str, BeforeValidator(_checked_code)]
    target: Annotated[str, BeforeValidator(_checked_code)]

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if len(codes := re.split(r"\s+to\s+|\s*(?:->|[>→:/])\s*|\s+", given.strip())) != 2:
            raise ValueError(f"should be two language codes, such as `en to sw`, not {given!r}")
        return dict(zip(("source", "target"), codes, strict=True))

    @model_validator(mode="after")
    def _two_languages(self) -> "Pair":
        if self.source == self.target:
            raise ValueError(f"needs two different languages, not {self.source} twice")
        return self

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"


class GapSettings(Section):
    pairs: Many[Pair] = Field(default=(), description="What the sensor and schedule build, such as `[en to sw]`.")
    sitelinks: Text | None = Field(
        default=None, repr=False, description="Wikidata's JSON or `wb_items_per_site` dump: a path, `s3://…` or a URL."
    )
    pageviews: Many[Text] = Field(
        default=(), repr=False, description="Pageview dumps, or folders of them; `{year}` and `{month}` are filled in."
    )
    months: int = Field(default=6, ge=1, le=36, description="How many months before the dump those stand for.")
    watch: bool = Field(default=True, description="Build on every new dump; if false, only once a quarter.")
    wikis: int = Field(default=50, ge=1, le=400, description="How many of the largest Wikipedias the model reads.")
    min_spearman: float = Field(
        default=0.3, ge=-1, le=1, description="The held-out score below which a model's ranking isn't released."
    )
