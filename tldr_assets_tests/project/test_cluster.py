"""Heavy work on a real Dask cluster."""

import os
import shutil
import signal
import subprocess
import sys
from datetime import timedelta
from functools import partial
from pathlib import Path

import dagster as dg
import dask
import pytest
import trustme
from pydantic import SecretStr

import tldr_assets
from tldr_assets.errors import ModelError
from tldr_assets.project.cluster import models
from tldr_assets.project.cluster.client import ClusterMapper
from tldr_assets.project.cluster.worker import ClusterError
from tldr_assets.project.folder import Project
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.sources.wikimedia.chunks import read_chunks
from tldr_assets.tables.gaps import GAPS
from tldr_assets_tests.clusters import Cluster
from tldr_assets_tests.frames import DAY
from tldr_assets_tests.projects import OIL_CUT, Home, assert_same_tables
from tldr_assets_tests.servers import HOST, free_port, postgres, s3
from tldr_assets_tests.wikis import dump_options

LINEAR_MAP = {"map": {"min_articles": 10_000}}
SENT_AWAY = ("embeddings", "mentions", "matches", "stories", "story_links", "report_entries")


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def impatient():
    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        yield


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(models, "_ARTICLES_PER_TASK", 5)
    monkeypatch.setattr(read_chunks, "__defaults__", (2000,))


def recorded(home, asset):
    with dg.DagsterInstance.from_config(str(home.path / "data" / "dagster")) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey(asset))
    return {name: entry.value for name, entry in event.asset_materialization.metadata.items()}


@pytest.mark.usefixtures("small_tasks")
@pytest.mark.parametrize(("during", "on_servers"), [("encode", True), ("match_day", False)])
def test_every_table_is_as_a_local_run_makes_it_though_a_worker_is_killed(
    built_demo, cluster, server, tmp_path, monkeypatch, during, on_servers
):
    demo, stores = Home.demo(tmp_path), {}
    if on_servers:
        stores = {
            "lake": s3.new_lake(server("s3"), monkeypatch),
            "warehouse": postgres.new_database(server("postgres")),
        }
    demo.configure(cluster=cluster.with_workers(2).address, **LINEAR_MAP, **stores)
    encoded_here, encoder = [], type(Project(demo.path).encoder)
    started = encoder.started
    monkeypatch.setattr(encoder, "started", lambda self, texts: encoded_here.extend(texts) or started(self, texts))
    with cluster.killing_a_worker(during):
        demo.call("run")

    assert_same_tables(built_demo, demo)
    assert not any(text in done for text in demo.load("content")["text"] for done in encoded_here)
    assert {recorded(demo, asset)["cluster"] for asset in SENT_AWAY} == {cluster.address}
    assert len(recorded(demo, "mentions")["tasks by worker"]) == 2
    assert "cluster" not in recorded(demo, "report")
    assert "up to date" in demo.configure(**LINEAR_MAP, **stores).call("run")


@pytest.mark.usefixtures("small_tasks")
def test_a_release_of_gaps_is_the_same_though_a_worker_is_killed(cluster, tmp_path):
    here, there = (Home.create(tmp_path / name) for name in ("here", "there"))
    dumps = dump_options(tmp_path)
    here.call("gaps", "en", "sw", *dumps)
    there.configure(cluster=cluster.with_workers(2).address)
    with cluster.killing_a_worker("parse_pageviews"):
        there.call("gaps", "en", "sw", *dumps)

    for table in GAPS.tables:
        assert there.load(table.name).height
        assert there.load(table.name).equals(here.load(table.name))
    assert len(recorded(there, "wiki_sitelinks")["tasks by worker"]) == 2
    assert recorded(there, "wiki_pageviews")["cluster"] == cluster.address


def test_a_dump_that_a_worker_finds_corrupt_is_named(cluster, home):
    options = dump_options(home.path.parent)
    options[3].write_text("not a dump\n")
    said = home.configure(cluster=cluster.with_workers(1).address).call("gaps", "en", "sw", *options, exit_code=1)
    assert f"{options[3].name} is truncated, corrupt or not a pageview dump" in said


def test_only_a_few_items_are_taken_ahead_and_results_keep_their_order(cluster):
    items = iter(range(0, -30, -1))
    results = ClusterMapper(cluster.with_workers(1).address)(abs, items)
    assert next(results) == 0
    assert items.__length_hint__() > 20
    assert list(results) == list(range(1, 30))


def test_a_worker_with_another_model_is_refused(cluster, tmp_path):
    mapper = ClusterMapper(cluster.with_workers(1).address)
    project = Project(Home.create(tmp_path / "project").path)
    with pytest.raises(ModelError, match=r"On the Dask worker worker\d+: Its copy of .* is not the same"):
        models._MappedEncoder(project, mapper, "other weights").encode(["Oil."])
    with pytest.raises(ModelError, match=r"The model folder .*mine is missing"):
        list(
            mapper(partial(models._encode, EmbeddingSettings(model="mine"), tmp_path, "version", "", "cpu"), [["Oil."]])
        )


@pytest.mark.parametrize(
    ("own", "patience"), [({}, "10s"), ({"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5m"}, "5m")]
)
def test_our_defaults_replace_those_of_dask_but_not_those_of_the_user(own, patience):
    keys = "distributed.comm.timeouts.connect", "distributed.admin.large-graph-warning-threshold"
    script = f"import dask, tldr_assets.project.cluster.client; print(*map(dask.config.get, {keys}))"
    said = subprocess.check_output([sys.executable, "-c", script], env=os.environ | own, text=True)
    assert said.split() == [patience, "1TB"]


def test_doctor_tries_the_cluster(cluster, home, request):
    assert "cluster" not in home.call("doctor").replace(str(home.path), "")
    address = cluster.with_workers(1).address
    assert f"{address}; threads: " in home.configure(cluster=address).call("doctor")
    request.getfixturevalue("impatient")
    said = home.configure(cluster=f"{HOST}:{free_port()}").call("doctor", exit_code=1)
    assert "Can't reach the Dask scheduler" in said


def test_a_secret_is_never_sent(cluster):
    with pytest.raises(ClusterError, match="A secret is never sent"):
        list(ClusterMapper(cluster.address)(str, [{"warehouse": SecretStr("hunter2")}]))


@pytest.mark.usefixtures("impatient")
def test_an_unreachable_scheduler_is_named_and_only_building_needs_it(demo_copy):
    demo_copy.configure(cluster=(address := f"tcp://{HOST}:{free_port()}"), **LINEAR_MAP)
    assert "up to date" in demo_copy.call("run")
    demo_copy.call("search", "oil")
    said = demo_copy.drop(demo_copy.load("content")["day"].max() + timedelta(1), OIL_CUT).call("run", exit_code=1)
    assert f"Can't reach the Dask scheduler at {address}" in said


def test_a_cluster_that_cannot_do_the_work_says_why_over_tls(tmp_path, monkeypatch):
    authority, other = trustme.CA(), tmp_path / "other"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(tmp_path / "key.pem")
    tls = {"ca_file": "ca.pem", "client__cert": "key.pem", "scheduler__cert": "key.pem", "worker__cert": "key.pem"}
    tls = {f"distributed__comm__tls__{name}": str(tmp_path / file) for name, file in tls.items()}
    for name, file in tls.items():
        monkeypatch.setenv(f"DASK_{name.upper()}", file)
    shutil.copytree(Path(tldr_assets.__file__).parent, other / "tldr_assets")
    (other / "tldr_assets" / "briefing" / "newer.py").write_text("# A later release.")

    (tmp_path / "bare").mkdir()
    (tmp_path / "bare" / "tldr_assets.py").write_text("raise ModuleNotFoundError('No module named tldr_assets')")
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")

    def failure(work=abs):
        with dask.config.set({"distributed.comm.timeouts.connect": "2s"}), pytest.raises(ClusterError) as raised:
            list(ClusterMapper(cluster.address)(work, [1]))
        return str(raised.value)

    with Cluster("tls") as cluster:
        assert "Can't reach the Dask scheduler" in failure()  # without a certificate
        with dask.config.set(**tls):
            assert "has had no worker ready" in failure()
            cluster.with_workers(1, package=other)
            assert "The Dask worker worker0 has tldr-assets" in failure()
            cluster.stop_workers().with_workers(1, package=tmp_path / "bare")
            assert "can't load abs: No module named tldr_assets" in failure()
            cluster.stop_workers().with_workers(1)
            assert "Each Dask worker that took up exit died, 1 in all" in failure(os._exit)


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["dies", "freezes"])
def test_a_scheduler_that_is_lost_midway_is_named(how):
    with Cluster() as cluster:
        mapper = ClusterMapper(cluster.with_workers(1).address)
        with pytest.raises(ClusterError, match="Lost the Dask scheduler"):
            list(mapper(partial(os.kill, cluster.scheduler.pid), [how]))
        cluster.stop_workers().scheduler.kill()


def test_dask_is_needed_only_when_a_cluster_is_set(home):
    def run():
        without_dask = "import sys; sys.modules.update(dask=None, distributed=None)"
        command = [sys.executable, "-c", f"{without_dask}; from tldr_assets.cli import main; main()", "run"]
        return subprocess.run([*command, "--home", home.path], capture_output=True, text=True)

    home.drop(DAY, OIL_CUT).configure(cluster=f"{HOST}:{free_port()}")
    assert "The `cluster` setting needs the `dask` extra" in run().stderr
    home.configure()
    assert run().returncode == 0


@pytest.mark.parametrize("given", ["Head", "head:8786", "TCP://head:8786/"])
def test_an_address_may_be_typed_loosely(home, given):
    assert Project(home.configure(cluster=given).path).settings.cluster == "tcp://head:8786"


@pytest.mark.parametrize("given", ["http://head:8787", "tcp://me:hunter2@head:8786", "tcp://head:99999"])
def test_any_other_address_is_refused_and_not_repeated(home, given):
    said = home.configure(cluster=given).call("run", exit_code=1)
    assert "should be a Dask scheduler's address" in said
    assert "hunter2" not in said
