"""Reports as a table, and as the files in `reports/DAY/`."""

from collections.abc import Iterable

import polars as pl

from tldr_assets.briefing.report.document import Report
from tldr_assets.delivery.links import file_stem
from tldr_assets.delivery.markdown import render_markdown
from tldr_assets.delivery.page import render_html
from tldr_assets.tables.report import REPORT

__all__ = ["file_stem", "render_files", "render_html", "render_markdown", "report_table"]


def report_table(reports: Iterable[Report]) -> pl.DataFrame:
    rows = [
        (report.day, report.reader, file_stem(report.reader), report.funnel.for_you, report.to_json().decode())
        for report in reports
    ]
    return REPORT.conform(pl.DataFrame(rows, schema=REPORT.schema, orient="row"))


def render_files(report: Report) -> dict[str, bytes]:
    stem = file_stem(report.reader)
    return {
        f"{stem}.html": render_html(report).encode(),
        f"{stem}.md": render_markdown(report).encode(),
        f"{stem}.json": report.to_json(indent=True),
    }
