from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import dagster as dg
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets import StoreError, TableError
from tldr_assets.project.lineage import RECIPES
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD


def failed_checks(result):
    return {
        check.check_name: check.metadata["first"].value
        for check in result.get_asset_check_evaluations()
        if not check.passed
    }


def test_every_table_is_a_described_asset_with_a_schema(home):
    definitions = home.definitions()
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key.path[0]: spec for spec in definitions.resolve_all_asset_specs()}
    assert all(spec.description for spec in specs.values())
    for name in RECIPES:
        spec = specs[name]
        assert spec.description.startswith("One row per") and "None" not in spec.description
        assert [column.name for column in spec.metadata["dagster/column_schema"].columns] == list(
            RECIPES[name].table.schema
        )


def test_the_calendar_runs_through_today_and_moves_back_with_older_input(home):
    def calendar():
        return home.definitions().resolve_assets_def("content").partitions_def.get_partition_keys()

    today = datetime.now(UTC).date()
    assert calendar() == [str(today - timedelta(back)) for back in range(30, -1, -1)]
    home.drop(today - timedelta(90), OIL_CUT).materialize(today, "raw_content")
    assert calendar()[0] == str(today - timedelta(90))


def test_one_day_materializes_on_a_fresh_project_and_leaves_nothing_stale(home):
    day = datetime.now(UTC).date() - timedelta(30)  # the calendar's first day, so its look-back is empty
    result = home.drop(day, OIL_CUT, MATCH).materialize(day)

    assert "OPEC cuts crude oil production" in home.report(day).read_text()
    assert home.stale() == {}
    order = [event.step_key for event in result.get_step_success_events()]
    assert order.index("report") < order.index("map_model")
    shown = result.asset_materializations_for_node("content")[0].metadata
    assert shown["dagster/row_count"].value == 2
    assert "OPEC cuts" in result.asset_materializations_for_node("report")[0].metadata["desk.md"].value


def test_an_empty_day_is_stored_with_its_types_and_gets_no_report(home):
    day = datetime.now(UTC).date() - timedelta(1)
    result = home.materialize(day)

    assert failed_checks(result) == {"has_articles": [f"{day}: no articles"]}
    for name, recipe in RECIPES.items():
        assert_frame_equal(home.load(name), recipe.table.empty())
    assert pl.read_parquet(home.path / f"data/tables/matches/{day}.parquet").schema == RECIPES["matches"].table.schema
    assert not home.report(day).parent.exists()


def test_checks_name_a_volume_drop_and_refused_input(home):
    day = datetime.now(UTC).date() - timedelta(1)
    home.drop(day - timedelta(7), *({"text": f"Notice number {number}."} for number in range(12)))
    home.drop(day, OIL_CUT, {"url": "https://example.org/nothing"})

    failed = failed_checks(home.materialize(day, "raw_content", "refusals", "content"))
    assert failed.keys() == {"volume_is_steady", "nothing_refused"}
    assert failed["volume_is_steady"] == [f"{day}: 1 items, against a usual 12"]


def test_duplicate_keys_fail_their_check_and_leave_the_stored_day(home, monkeypatch):
    from tldr_assets.pipeline.assets import intake

    day = datetime.now(UTC).date()
    home.drop(day, OIL_CUT).materialize(day, "raw_content", "content")
    before = home.load("content")
    monkeypatch.setattr(intake, "clean_articles", lambda raw: pl.concat([before, before]))
    job = home.definitions().resolve_job_def("daily_report")
    result = job.execute_in_process(
        partition_key=str(day), asset_selection=[dg.AssetKey("content")], raise_on_error=False
    )

    assert not result.success
    assert failed_checks(result).keys() == {"unique_keys"}
    assert_frame_equal(home.load("content"), before)


def test_an_input_that_was_never_built_does_not_pass_for_a_quiet_day(home):
    day = datetime.now(UTC).date()
    home.drop(day, OIL_CUT).materialize(day, "raw_content")
    with pytest.raises(StoreError, match=f"content has not been built for {day}"):
        home.materialize(day, "terms")


def test_dagster_loads_a_day_a_range_and_all_days(built_demo):
    definitions = built_demo.definitions()
    one_day = definitions.load_asset_value("matches", partition_key="2026-03-03")
    assert one_day.height
    assert_frame_equal(one_day, built_demo.load("matches", "2026-03-03", date(2026, 3, 3)))
    assert_frame_equal(definitions.load_asset_value("stories"), built_demo.load("stories"))
    with definitions.get_asset_value_loader() as loader:
        ranged = loader.load_asset_value(
            "content", partition_key_range=dg.PartitionKeyRange("2026-03-03", "2026-03-05")
        )
    assert ranged["day"].unique().cast(str).to_list() == ["2026-03-03", "2026-03-04", "2026-03-05"]


def test_load_names_an_unknown_table_or_day(built_demo):
    with pytest.raises(TableError, match="Did you mean matches"):
        built_demo.load("match")
    with pytest.raises(TableError, match="YYYY-MM-DD"):
        built_demo.load("matches", "March")


def test_the_schedule_builds_yesterday_and_today_in_the_zone_and_catches_up(home):
    zone = ZoneInfo("Pacific/Auckland")
    today = datetime.now(zone).date()
    home.configure(zone=zone.key, build_at="5:30")
    home.drop(today - timedelta(20), OIL_CUT).drop(today - timedelta(3), OIL_FIELD)
    definitions = home.definitions()
    schedule = definitions.resolve_schedule_def("every_morning")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 5 * * *", zone.key)

    tick = datetime(today.year, today.month, today.day, 5, 30, tzinfo=zone)
    context = dg.build_schedule_context(scheduled_execution_time=tick, repository_def=definitions.get_repository_def())
    missed, recent = (request.tags for request in schedule.evaluate_tick(context).run_requests)
    assert missed["dagster/partition"] == str(today - timedelta(20))
    assert recent["dagster/asset_partition_range_start"] == str(today - timedelta(3))
    assert recent["dagster/asset_partition_range_end"] == str(today)
