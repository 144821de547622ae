import dagster as dg

from tldr_assets.project.folder import Project
from tldr_assets_tests.projects import OIL_CUT


def test_the_sensor_lands_a_new_file_and_then_builds_its_day_once(home):
    definitions, day = home.definitions(), Project(home.path).today()
    sensor, cursor = definitions.resolve_sensor_def("new_files"), None

    def look():
        nonlocal cursor
        with dg.build_sensor_context(cursor=cursor, definitions=definitions) as context:
            tick = sensor.evaluate_tick(context)
        cursor = tick.cursor
        return [(request.job_name, request.tags.get("dagster/partition")) for request in tick.run_requests]

    assert look() == []
    home.drop(day, OIL_CUT)
    assert look() == [("collect_files", None)]
    definitions.resolve_job_def("collect_files").execute_in_process()
    assert look() == [("daily_report", str(day))]
    assert look() == []
