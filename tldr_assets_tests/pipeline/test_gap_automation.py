from datetime import UTC, datetime

import dagster as dg
import pytest

from tldr_assets.errors import SettingsError
from tldr_assets.project.folder import Project
from tldr_assets_tests.sites import serving
from tldr_assets_tests.wikis import APR, dump_options


def tick(home, instance):
    definitions = home.definitions()
    # Left to the garbage collector, a context would put its closed instance back as the current one.
    with dg.build_sensor_context(instance_ref=instance.get_ref(), definitions=definitions) as context:
        return definitions.resolve_sensor_def("new_dumps").evaluate_tick(context)


def quarter(home, instance):
    repository, at = home.definitions().get_repository_def(), datetime(2025, 4, 10, 2, tzinfo=UTC)
    with dg.build_schedule_context(instance, at, repository_def=repository) as context:
        return repository.get_schedule_def("gaps_every_quarter").evaluate_tick(context)


def test_nothing_is_looked_for_until_it_is_configured(home, tmp_path):
    with dg.instance_for_test() as instance:
        assert "not all set" in tick(home, instance).skip_message
        assert "not all set" in quarter(home, instance).skip_message


def test_a_new_dump_is_noticed_downloaded_and_released(home, tmp_path):
    _, sitelinks, _, pageviews = dump_options(tmp_path)
    with serving() as site, dg.instance_for_test() as instance:
        url = site.put("/latest.sql.gz", sitelinks.read_bytes(), Last_Modified="Wed, 01 Jan 2025 09:00:00 GMT")
        views = site.url + "/pageviews-{year}{month}-user.gz"
        home.configure(gaps={"pairs": ["en to zh-min-nan"], "sitelinks": url, "pageviews": views, "months": 1})
        assert "pageviews-202412-user.gz answered 404" in tick(home, instance).skip_message

        site.put("/pageviews-202412-user.gz", pageviews.read_bytes(), ETag='"1"')
        (first,), (again,) = tick(home, instance).run_requests, tick(home, instance).run_requests
        assert (first.partition_key, first.run_key) == ("2025-01-01|en to zh-min-nan", again.run_key)
        job = home.definitions().resolve_job_def("build_gaps")
        job.execute_in_process(instance=instance, partition_key=first.partition_key)
        assert home.load("language")["code"].to_list() == ["en", "zh-min-nan"]

        site.put("/latest.sql.gz", b"", Last_Modified="Tue, 01 Apr 2025 09:00:00 GMT")
        site.put("/pageviews-202503-user.gz", b"", ETag='"2"')
        for (later,) in (tick(home, instance).run_requests, quarter(home, instance).run_requests):
            assert later.partition_key == f"{APR}|en to zh-min-nan"
            assert later.run_key != first.run_key


@pytest.mark.parametrize(
    "typed", ["en to zh-yue", "EN -> zh_yue", "en:zh-yue", {"source": "enwiki", "target": "zh-yue"}]
)
def test_a_pair_may_be_typed_in_several_ways(home, typed):
    assert str(*Project(home.configure(gaps={"pairs": [typed]}).path).settings.gaps.pairs) == "en to zh-yue"


def test_a_pair_that_is_not_one_is_explained(home):
    with pytest.raises(SettingsError, match="such as `en to sw`"):
        Project(home.configure(gaps={"pairs": ["en-sw"]}).path)
