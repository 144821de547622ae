from datetime import date

import dagster as dg
import polars as pl

from tldr_assets.briefing.entries import compose_entries
from tldr_assets.briefing.links import link_stories
from tldr_assets.briefing.matching import embed_requests, match_day
from tldr_assets.briefing.report import compose_reports
from tldr_assets.briefing.stories import group_stories
from tldr_assets.delivery.render import render_files, report_table
from tldr_assets.pipeline.declare import all_days, each_day
from tldr_assets.pipeline.step import Step
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.report import REPORT
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS

_REPORTS_SHOWN = 3


@all_days(REQUESTS, "onnx")
def requests(step: Step) -> pl.DataFrame:
    """From readers.yaml. An edit applies from the latest built day on; earlier days keep the requests they had."""
    for fault in step.project.roster.faults:
        step.context.log.error("%s", fault)
    written = step.build.request_versions.requests_on(day for day in step.days if day in step.build.landed)
    return embed_requests(written, step.project.encoder) if written.height else REQUESTS.empty()


@each_day(MATCHES)
def matches(step: Step, day: date, reference_knowledge: pl.DataFrame, **frames: pl.DataFrame) -> pl.DataFrame:
    """Meaning, words and the knowledge graph fused into a score, and the decision on relevance."""
    return match_day(day, **frames, reference=reference_knowledge, settings=step.settings.matching)


@each_day(STORIES)
def stories(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """Articles on the same event share a story."""
    return group_stories(**frames, settings=step.settings.stories)


@each_day(STORY_LINKS)
def story_links(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """How running stories continue from day to day."""
    return link_stories(day, **frames, settings=step.settings.stories)


@each_day(REPORT_ENTRIES)
def report_entries(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """New stories and updates, with quoted sentences. A repeat with nothing new is left out."""
    return compose_entries(day, **frames, settings=step.settings.entries)


@each_day(REPORT, "html", clear=lambda step, day: step.project.reports.replace(day, {}))
def report(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """The day's reports, also written as HTML, Markdown and JSON. Building never sends them."""
    reports = compose_reports(day, **frames, zone=step.settings.zone)
    files = {name: data for document in reports for name, data in render_files(document).items()}
    step.project.reports.replace(day, files)
    shown = [name for name in files if name.endswith(".md")][:_REPORTS_SHOWN]
    step.show(day, {name: dg.MetadataValue.md(files[name].decode()) for name in shown})
    step.show(day, {"folder": dg.MetadataValue.path(step.project.reports.location(day))})
    return report_table(reports)
