"""A reader's report, as a document without markup."""

from tldr_assets.briefing.report.compose import compose_reports

__all__ = ["compose_reports"]
