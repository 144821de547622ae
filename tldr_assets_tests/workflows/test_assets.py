import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD, Home

EXAMPLES = Path(__file__).parents[2] / "examples" / "workflows"
FIRST, SECOND = "2026-03-02", "2026-03-03"
STEPS = """
from tldr_assets import Workflow
from limits_of_steps import BAD_DAY

class Titles(Workflow):
    def workflow(self, frame):
        if str(self.day) == BAD_DAY:
            raise ValueError("not today")
        return frame.select("title", scores=self.tables["matches"].height)
"""


def notebook(home, name, code):
    cell = {"cell_type": "code", "id": "a", "source": code, "metadata": {}, "outputs": [], "execution_count": None}
    (home.path / name).write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The examples that the docs show, on two days."""
    home = Home.create(tmp_path_factory.mktemp("example"))
    shutil.copytree(EXAMPLES, home.path, dirs_exist_ok=True)
    burst = [{"title": f"Port strike {n}", "text": f"Dockers in Brazil stopped work at {n} ports."} for n in range(5)]
    advert = OIL_CUT | {"title": "Sponsored: OPEC cuts crude oil production", "date": f"{FIRST}T01:00"}
    home.drop(FIRST, advert, OIL_CUT | {"date": f"{FIRST}T09:00"}, MATCH).drop(SECOND, OIL_FIELD, *burst)
    assert "Built notebook_outlets for 2 days" in home.call("run")
    return home


def test_the_alert_flags_an_unusual_count(example, tmp_path):
    assert example.load("unusual_counts").select(pl.col("day").cast(str), "text", "z").rows() == [(SECOND, "Brazil", 5)]
    example.call("export", "unusual_counts", tmp_path / "alerts.csv")
    assert (tmp_path / "alerts.csv").read_text() == f"day,text,articles,mean,z\n{SECOND},Brazil,5,0.0,5.0\n"
    assert example.stale() == {}


def test_enrichment_comes_before_matching(example):
    content = example.load("content", FIRST, FIRST).sort("title")
    assert content["title", "reprint_of"].rows() == [(OIL_CUT["title"], None), (MATCH["title"], None)]
    assert json.loads(content["metadata"][1]) == {"words": 14}
    report = example.report(FIRST).read_text()
    assert OIL_CUT["title"] in report
    assert "Sponsored" not in report


def test_the_executed_notebook_is_kept_and_linked(example):
    import dagster as dg

    kept = example.path / "data" / example.load("notebook_outlets", SECOND)["executed_copy"].item()
    cells = json.loads(kept.read_text())["cells"]
    assert f'top = 3\nday = "{SECOND}"' in "".join(cells[2]["source"])
    assert "6" in "".join(cells[-1]["outputs"][0]["data"]["text/plain"]).splitlines()[-2].split()
    with dg.DagsterInstance.from_config(str(example.path / "data" / "dagster")) as instance:
        found = dg.AssetRecordsFilter(dg.AssetKey("notebook_outlets"), asset_partitions=[SECOND])
        (record,) = instance.fetch_materializations(found, 1).records
    assert record.asset_materialization.metadata["executed_copy"] == dg.MetadataValue.notebook(str(kept))


def test_the_ported_clx_workflow_runs_from_tldr_yaml(example):
    assert example.call("workflow", "run", "people") == "people read 2 rows and wrote 2.\n"
    assert pl.read_parquet(example.path / "out/people.parquet").row(1) == ("Ben", "Oake, Jr.", "BEN")


def test_the_daily_job_has_the_projects_steps(example):
    job = example.definitions().resolve_job_def("daily_report")
    assert {"unusual_counts", "notebook_outlets"} <= {key.path[0] for key in job.asset_layer.executable_asset_keys}


def test_a_failing_step_stops_neither_the_reports_nor_its_other_days(home):
    (home.path / "steps.py").write_text(STEPS)
    (limits := home.path / "limits_of_steps.py").write_text(f"BAD_DAY = {FIRST!r}")
    titles = {"name": "titles", "code": "steps.py:Titles", "input": ["content", "matches"]}
    again = {"name": "again", "code": "tldr_assets:Workflow", "input": "titles"}
    home.configure(workflows=[titles, again]).drop(FIRST, OIL_CUT).drop(SECOND, OIL_FIELD)
    said = home.call("run")
    assert f"For {FIRST}, titles failed at steps.py, line 8: ValueError: not today" in said
    assert "again waits for titles" in said
    assert home.report(FIRST).exists()
    assert home.load("titles")["title", "scores"].rows() == [(OIL_FIELD["title"], 1)]
    assert home.stale() == {FIRST: {"titles", "again"}, SECOND: {"again"}}

    limits.write_text("BAD_DAY = None")  # a module that it imports is part of its code
    assert home.stale() == {FIRST: {"titles", "again"}, SECOND: {"titles", "again"}}
    assert home.call("run") == "Built titles for 2 days.\nBuilt again for 2 days.\n"
    assert home.load("again").equals(home.load("titles"))


def test_in_the_schedules_run_too_a_failing_step_leaves_the_report(home):
    home.configure(workflows=[{"name": "mine", "code": "absent.py", "input": "content"}]).drop(FIRST, OIL_CUT)
    home.call("collect")
    job = home.definitions().resolve_job_def("daily_report")
    result = job.execute_in_process(partition_key=FIRST, raise_on_error=False)
    assert result.get_failed_step_keys() == {"mine"}
    assert home.report(FIRST).exists()
    assert "There is no file" in home.call("workflow", "run", "mine", exit_code=1)


def test_a_failing_enrichment_step_stops_the_reports(home):
    home.configure(workflows=[{"name": "tag", "code": "tag.py", "enrich": True}]).drop(FIRST, OIL_CUT)
    assert "There is no file" in home.call("run", exit_code=1)
    assert not home.report(FIRST).exists()


def test_notebooks_run_in_order_and_a_failed_one_is_kept(home):
    notebook(home, "one.ipynb", "raise KeyError(zip_code)")
    notebook(home, "two.ipynb", "open('ran', 'w')")
    home.configure(notebooks=[["one.ipynb", {"zip_code": "10115"}], "two.ipynb"]).drop(FIRST, OIL_CUT)
    said = home.call("run")
    assert "one.ipynb failed at In [2]: KeyError: '10115'" in said
    assert "notebook_two waits for notebook_one" in said
    assert not (home.path / "ran").exists()
    assert "KeyError" in (home.path / f"data/tables/notebook_one/{FIRST}.ipynb").read_text()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"name": "mine", "input": "mentoins"}, "Did you mean mentions?"),
        ({"name": "matches", "input": "content"}, "already"),
    ],
)
def test_a_step_that_cant_be_placed_is_refused(home, step, message):
    assert message in home.configure(workflows=[step | {"code": "a.py"}]).call("run", exit_code=1)


def test_forgetting_reaches_the_tables_and_notebooks_of_steps_that_are_gone(example, tmp_path):
    home = Home(shutil.copytree(example.path, tmp_path / "copy")).configure()
    home.call("forget", f"{SECOND}.jsonl")
    assert pl.read_parquet(home.path / f"data/tables/unusual_counts/{SECOND}.parquet").is_empty()
    assert [path.stem for path in (home.path / "data/tables/notebook_outlets").glob("*.ipynb")] == [FIRST]
