"""A report as an HTML page that stands alone."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined, Template

from tldr_assets.briefing.report.document import Report
from tldr_assets.delivery import wording
from tldr_assets.delivery.links import earlier_link, story_anchor, web_link


def render_html(report: Report) -> str:
    return _template().render(report=report)


@cache
def stylesheet() -> str:
    return (files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")


def environment_for(loader: BaseLoader) -> Environment:
    """With all that the macros of `report_parts.html` need, so that any page can show a report."""
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals.update(
        wording=wording,
        web_link=web_link,
        earlier_link=earlier_link,
        story_anchor=story_anchor,
        stylesheet=stylesheet(),
        stylesheet_hash=b64encode(sha256(stylesheet().encode()).digest()).decode(),
    )
    return environment


@cache
def _template() -> Template:
    return environment_for(PackageLoader(__package__)).get_template("report.html")
