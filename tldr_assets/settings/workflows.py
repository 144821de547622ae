"""Users' own steps."""

import re
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from tldr_assets.settings.kafka import Names
from tldr_assets.settings.section import Section, Text
from tldr_assets.settings.typed import Values


def as_table_name(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")


def _usable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w .-]*", name, re.ASCII):
        raise ValueError("should be made of letters, digits and underscores, such as unusual_counts")
    return name


Name = Annotated[Text, AfterValidator(_usable)]


class WorkflowStep(Section):
    name: Name
    code: Text | None = Field(default=None, description="`steps/alerts.py`, `steps/alerts.py:Class` or `module:Class`.")
    input: Names = Field(default=(), description="The tables that it reads; the first is its frame.")
    look_back: bool = Field(default=False, description="Whether they also hold the days before.")
    enrich: bool = Field(default=False, description="Whether it changes `content` itself, ahead of matching.")
    files: Names = Field(default=(), description="Other files that it reads, so that an edit rebuilds it.")
    options: Values = Field(default={}, description="These become its attributes.")
    source: dict[str, Any] | None = Field(default=None, description="For `workflow run`, as in workflow.yaml.")
    destination: dict[str, Any] | None = Field(default=None, description="Likewise.")

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.input) + self.enrich + bool(self.source or self.destination) > 1:
            raise ValueError("takes only one of `input`, `enrich`, and `source` with `destination`")
        if (self.input or self.enrich) and not self.code:
            raise ValueError("needs `code`, such as steps/alerts.py")
        if self.look_back and not self.input:
            raise ValueError("has `look_back` but no `input`")
        return self

    @property
    def table_name(self) -> str:
        return as_table_name(self.name)


class NotebookStep(Section):
    path: Text
    name: Name | None = Field(default=None, description="The asset's name, if not the file's.")
    parameters: Values = Field(default={}, description="Given to it besides `day` and `home`.")
    after: Names = Field(default=("report",), description="The tables that it reads, so that it follows them.")
    files: Names = Field(default=(), description="Other files that it reads, so that an edit runs it again.")
    timeout_seconds: int = Field(default=600, gt=0, description="For each cell.")

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        """A bare path, or OpenTLDR's pair of a path and its parameters."""
        if isinstance(given, list) and len(given) <= 2:
            return dict(zip(("path", "parameters"), given, strict=False))
        return {"path": given} if isinstance(given, str) else given

    @property
    def table_name(self) -> str:
        return as_table_name(self.name or f"notebook {PurePath(self.path).stem}")
