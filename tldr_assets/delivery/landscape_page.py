"""The research landscape as a page that stands alone, and needs no script: a figure is a link to its papers."""

from datetime import date
from urllib.parse import quote

from jinja2 import PackageLoader

from tldr_assets.delivery import landscape_charts
from tldr_assets.delivery.page import environment_for
from tldr_assets.landscape.research.overview import Overview, Row


def render_landscape(overview: Overview, day: date) -> str:
    environment = environment_for(PackageLoader(__package__))
    environment.filters.update(number=_number, paper_link=_paper_link)
    return environment.get_template("landscape.html").render(view=overview, day=day, charts=landscape_charts)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 1000 else f"{value:,.2f}".rstrip("0").rstrip(".")


def _paper_link(paper: Row) -> str | None:
    """No OpenAlex id starts with a zero, so the fictional sample's do, and lead nowhere."""
    if paper["doi"]:
        return f"https://doi.org/{quote(paper['doi'])}"
    return None if paper["work_id"].startswith("W0") else f"https://openalex.org/{quote(paper['work_id'])}"
