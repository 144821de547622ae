"""A report as an HTML page that stands alone."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined, Template

from tldr_assets.briefing.report.document import Report
from tldr_assets.delivery import wording
from tldr_assets.delivery.links import earlier_link, story_anchor, web_link
from tldr_assets.delivery.message import left_out


def render_html(report: Report) -> str:
    return template("report.html").render(report=report)


@cache
def stylesheet(name: str = "report.css") -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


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
        left_out=left_out,
        stylesheet=stylesheet,
        policy_hash=_policy_hash,
    )
    return environment


def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    return environment_for(PackageLoader(__package__))


def _policy_hash(styles: str) -> str:
    """By which a page's Content-Security-Policy allows its own stylesheet and no other."""
    return b64encode(sha256(styles.encode()).digest()).decode()
