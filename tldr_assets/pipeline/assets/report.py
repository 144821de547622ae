from datetime import date

import dagster as dg
import polars as pl

from tldr_assets.briefing.report import compose_reports
from tldr_assets.delivery.render import render_files, report_table
from tldr_assets.pipeline.declare import each_day
from tldr_assets.pipeline.step import Step
from tldr_assets.project.edits import edits_on
from tldr_assets.tables.report import REPORT

_REPORTS_SHOWN = 3


@each_day(REPORT, "html", clear=lambda step, day: step.project.reports.replace(day, {}))
def report(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """The day's reports, also written as HTML, Markdown and JSON. Building never sends them."""
    reports = compose_reports(day, **frames, zone=step.settings.zone, edits=edits_on(step.build, day))
    files = {name: data for document in reports for name, data in render_files(document).items()}
    step.project.reports.replace(day, files)
    shown = [name for name in files if name.endswith(".md")][:_REPORTS_SHOWN]
    step.show(day, {name: dg.MetadataValue.md(files[name].decode()) for name in shown})
    step.show(day, {"folder": dg.MetadataValue.path(step.project.reports.location(day))})
    return report_table(reports)
