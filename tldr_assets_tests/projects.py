"""Projects on disk, driven as users drive them."""

import json
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import tldr_assets
from tldr_assets.cli import main
from tldr_assets.pipeline.factory import build_definitions
from tldr_assets.project.build import Build
from tldr_assets.project.create import create_demo, create_project
from tldr_assets.project.folder import Project
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.plan import find_stale

OIL = {"title": "Oil", "text": "Crude oil prices, production and OPEC decisions."}
FOOTBALL = {"title": "Football", "text": "Football matches, goals and league results."}

OIL_CUT = {
    "title": "OPEC cuts crude oil production",
    "text": "OPEC ministers agreed to cut crude oil production by two million barrels a day. Oil prices rose sharply.",
}
OIL_FIELD = {
    "title": "Norland starts pumping crude oil from Skarv field",
    "text": "Norland began crude oil production at the offshore Skarv field, and expects to weigh on oil prices.",
}
MATCH = {
    "title": "Rovers win football league match",
    "text": "Rovers won their football match with two late goals and now lead the league.",
}


@dataclass
class Home:
    path: Path

    @classmethod
    def create(cls, path, *requests):
        create_project(path)
        return cls(path).ask(*requests or [OIL])

    @classmethod
    def demo(cls, path):
        """With a linear map: UMAP's compilation is paid for once, in the map's own test."""
        create_demo(path)
        return cls(path).configure(map={"min_articles": 10_000})

    def configure(self, **settings):
        (self.path / "tldr.yaml").write_text(json.dumps(settings))
        return self

    def ask(self, *requests, reader="desk"):
        (self.path / "readers.yaml").write_text(json.dumps({"readers": [{"name": reader, "requests": requests}]}))
        return self

    def drop(self, day, *articles, name=None):
        lines = "".join(json.dumps({"date": str(day)} | article) + "\n" for article in articles)
        (self.path / "data" / "inbox" / f"{name or day}.jsonl").write_text(lines)
        return self

    def call(self, *arguments, exit_code=0):
        """What the command printed."""
        result = CliRunner().invoke(main, ["--home", str(self.path), *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    def load(self, table, *days):
        return tldr_assets.load(table, *days, home=self.path)

    def report(self, day, name="desk.html"):
        return self.path / "data" / "reports" / str(day) / name

    def definitions(self):
        return build_definitions(Project(self.path))

    def materialize(self, day, *tables):
        """One day, as Dagster's UI would: no planning first."""
        selection = [dg.AssetKey(table) for table in tables] or None
        job = self.definitions().resolve_job_def("daily_report")
        return job.execute_in_process(partition_key=str(day), asset_selection=selection)

    def stale(self):
        return {str(day): tables for day, tables in find_stale(Build(Project(self.path))).items()}

    def runs(self):
        with dg.DagsterInstance.from_config(str(self.path / "data" / "dagster")) as instance:
            return instance.get_runs()[::-1]


def assert_same_tables(left, right, *days, leave_out=()):
    for name in RECIPES.keys() - set(leave_out):
        # When an item landed is the one thing that may differ.
        frames = (home.load(name, *days).drop("first_seen_at", strict=False) for home in (left, right))
        try:
            assert_frame_equal(*frames, check_exact=True)
        except AssertionError as error:
            raise AssertionError(f"{name} differs: {error}") from None
