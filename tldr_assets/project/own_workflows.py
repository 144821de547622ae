"""Making and applying the workflows that tldr.yaml names."""

from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from tldr_assets.errors import NotFoundError, TableError
from tldr_assets.project.folder import Project
from tldr_assets.project.home import SETTINGS_FILE, find_home
from tldr_assets.settings.workflows import WorkflowStep, as_table_name
from tldr_assets.settings.yaml_file import YamlFile
from tldr_assets.tables.intake import CONTENT
from tldr_assets.workflows.code import load_class
from tldr_assets.workflows.configuration import Given, files_of, given_in, read_configuration
from tldr_assets.workflows.failures import WorkflowError, file_of, users_code
from tldr_assets.workflows.frames import apply
from tldr_assets.workflows.workflow import Workflow, set_attributes


def open_workflow(project: Project, step: WorkflowStep) -> Workflow:
    return _made(load_class(step.code or "", project.home), step.name, project.home, step.options)


def find_step(home: Path | None, name: str) -> tuple[Project | None, WorkflowStep | None]:
    """A workflow can run outside any project."""
    project = Project(home) if home or (find_home(home) / SETTINGS_FILE).is_file() else None
    steps = project.settings.workflows if project else ()
    return project, next((step for step in steps if step.table_name == as_table_name(name)), None)


def standalone_workflow(project: Project | None, step: WorkflowStep | None, name: str, code: str | None) -> Workflow:
    """One with a source and a destination. What tldr.yaml says of it counts as given inline."""
    configured = read_configuration(step.name if step else name)
    if not (step or configured.found):
        nearest = get_close_matches(name, [each.name for each in project.settings.workflows] if project else [], n=1)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        raise NotFoundError(f"There is no workflow {name} in {SETTINGS_FILE}, and no {files_of(name)[-1]}.{hint}")
    home = project.home if project and step else Path.cwd()
    named = code or (step and step.code) or configured.code
    kind = load_class(named, Path.cwd() if code else home) if named else Workflow
    if not (project and step):
        return _made(kind, name, home, {})
    path, at = home / SETTINGS_FILE, ("workflows", project.settings.workflows.index(step))
    given = {"source": step.source, "destination": step.destination}
    ends = {end: given_in(YamlFile(path), end, values, at) for end, values in given.items() if values}
    return _made(kind, step.name, home, step.options, **ends)


def _made(kind: type[Workflow], name: str, home: Path, options: Mapping[str, Any], **ends: Given) -> Workflow:
    with users_code(name, file_of(kind)):
        workflow = kind(name=name, **ends)
    workflow.home = home
    set_attributes(workflow, options)
    return workflow


def rows_of_day(workflow: Workflow, day: date, tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """What it makes of the first table. Rows that it dates on another day belong to that day's own turn."""
    workflow.day, workflow.tables = day, tables
    rows = apply(workflow, next(iter(tables.values())))
    if "day" in rows.columns and rows.height:
        if rows.schema["day"].base_type() not in (pl.Date, pl.Datetime):
            raise WorkflowError(f"{workflow.name} gave a column `day` that isn't a date; rename it")
        rows = rows.filter(pl.col("day").is_null() | (pl.col("day").dt.date() == day))
    days = pl.repeat(day, rows.height, dtype=pl.Date, eager=True).alias("day")
    return pl.DataFrame([days, *rows.drop("day", strict=False)])


def enrich(project: Project, content: pl.DataFrame) -> pl.DataFrame:
    """`content` after each enrichment step in turn. Each sees one day at a time, so a backfill gives the same."""
    for step in (step for step in project.settings.workflows if step.enrich):
        workflow, days = open_workflow(project, step), [CONTENT.empty()]
        for (day,), articles in content.partition_by("day", as_dict=True).items():
            days.append(_as_content(rows_of_day(workflow, day, {CONTENT.name: articles}), articles, step.name))
        content = pl.concat(days)
    return content


def _as_content(rows: pl.DataFrame, before: pl.DataFrame, name: str) -> pl.DataFrame:
    """Columns that it left out keep their values, and new ones go into `metadata`."""
    if rows.is_empty():
        return before.clear()
    if "content_id" not in rows.columns or not set(rows["content_id"]) <= set(before["content_id"]):
        raise WorkflowError(f"{name} must keep each article's content_id: it can change or drop articles, not add any")
    kept = before.drop(column for column in rows.columns if column in CONTENT.schema and column != "content_id")
    rows = rows.join(kept, on="content_id")
    if added := [column for column in rows.columns if column not in CONTENT.schema]:
        pairs = zip(rows["metadata"], rows[added].iter_rows(named=True), strict=True)
        merged = (orjson.dumps(orjson.loads(old or "{}") | new, default=str).decode() for old, new in pairs)
        rows = rows.with_columns(pl.Series("metadata", merged, pl.String))
    try:
        rows = CONTENT.conform(rows).with_columns(pl.col("title", "text", "source").fill_null(""))
    except TableError as error:
        raise WorkflowError(f"{name} gave rows that don't fit: {error}") from None
    # The original may have been dropped, or a reprint may now differ from it.
    first = pl.col("content_id").sort_by("published_at", "content_id", nulls_last=True).first()
    first = first.over(pl.coalesce("reprint_of", "content_id"), "text")
    return rows.with_columns(reprint_of=pl.when(first != pl.col("content_id")).then(first))
