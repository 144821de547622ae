import json
import shutil
import subprocess
import sys

import pytest
from polars.testing import assert_frame_equal

from tldr_assets.briefing.embed import OnnxEncoder
from tldr_assets_tests.projects import FOOTBALL, MATCH, OIL, OIL_CUT, OIL_FIELD, Home

MONDAY, TUESDAY = "2026-12-07", "2026-12-08"


@pytest.fixture
def encoded(monkeypatch):
    """Every text that the model is run on."""
    texts, encode_one = [], OnnxEncoder._encode_one
    monkeypatch.setattr(OnnxEncoder, "_encode_one", lambda self, text: texts.append(text) or encode_one(self, text))
    return texts


def test_reports_are_announced_before_the_map_is_fitted(home):
    output = home.drop(MONDAY, OIL_CUT, MATCH).call("run")
    assert output.index(f"{MONDAY}/desk.html") < output.index("Fitting the map")
    assert {path.name for path in home.report(MONDAY).parent.iterdir()} == {"desk.html", "desk.md", "desk.json"}
    assert home.load("umap_coords").height == 2
    assert all(run.is_success for run in home.runs())


def test_a_copied_project_has_nothing_to_do_and_does_not_import_dagster(demo_copy):
    program = "import sys, tldr_assets.cli as cli; cli.main(['run'], standalone_mode=False); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=demo_copy.path, capture_output=True, text=True, check=True
    )
    assert "Everything is up to date" in done.stdout
    assert not {"dagster", "onnxruntime", "umap"} & set(done.stdout.split())


def test_help_imports_nothing_heavy():
    program = "import sys, tldr_assets.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert not {"dagster", "polars", "numpy", "pydantic"} & set(loaded.split())


def test_a_new_article_embeds_only_itself_and_moves_no_point(home, encoded):
    home.drop(MONDAY, OIL_CUT, MATCH).call("run")
    before = home.load("umap_coords")
    encoded.clear()
    home.drop(MONDAY, OIL_FIELD, name="later").call("run")

    assert sum("Skarv" in text for text in encoded) == 1
    assert not any("Rovers" in text for text in encoded)
    assert_frame_equal(home.load("umap_coords").join(before, on="content_id", how="semi"), before)


def test_an_edit_applies_from_the_latest_built_day_unless_dates_are_given(home, encoded):
    def asked():
        return home.load("requests")["request"].to_list()

    home.drop(MONDAY, OIL_CUT, MATCH).drop(TUESDAY, OIL_FIELD).call("run")
    encoded.clear()
    assert "Earlier days keep" in home.ask(FOOTBALL).call("run")
    assert asked() == ["Oil", "Football"]
    assert not any("Skarv" in text for text in encoded)

    shutil.rmtree(home.path / "data" / "tables")
    home.call("run")
    assert asked() == ["Oil", "Football"]

    home.call("run", "--from", MONDAY)
    assert asked() == ["Football", "Football"]
    assert "Rovers win" in home.report(MONDAY).read_text()


def test_a_gap_of_years_is_not_built(home):
    home.drop("2019-05-01", OIL_CUT).drop("2019-05-03", MATCH).drop(MONDAY, OIL_FIELD).call("run")
    stored = sorted(path.stem for path in (home.path / "data/tables/content").glob("*.parquet"))
    assert stored == ["2019-05-01", "2019-05-02", "2019-05-03", MONDAY]
    assert sorted(path.name for path in (home.path / "data/reports").iterdir()) == ["2019-05-01", "2019-05-03", MONDAY]


def test_only_what_a_change_reaches_goes_stale(demo_copy):
    (demo_copy.path / "data/tables/search_index/2026-03-04.parquet").unlink()
    shutil.rmtree(demo_copy.report("2026-03-05").parent)
    assert demo_copy.stale() == {"2026-03-04": {"search_index"}, "2026-03-05": {"report"}}
    demo_copy.call("run")
    assert demo_copy.stale() == {}

    demo_copy.configure(map={"min_articles": 10_000}, entries={"in_full": 1})
    reached = {"report_entries", "written_summaries", "report", "graph_nodes", "graph_edges"}
    assert set().union(*demo_copy.stale().values()) == reached


def test_the_map_refits_on_request_and_at_tenfold_growth(home):
    def versions():
        return set(home.load("umap_coords")["map_version"])

    notices = [{"text": f"Ferry {number} leaves pier {number * 7}."} for number in range(9)]
    home.drop(MONDAY, OIL_CUT).call("run")
    first = versions()
    home.drop(TUESDAY, *notices[:8]).call("run")
    assert versions() == first
    home.call("run", "--refit-map")
    assert len(versions()) == 1 and versions() != first

    grown = Home.create(home.path.parent / "grown")
    grown.drop(MONDAY, OIL_CUT).call("run")
    assert "Fitting the map" in grown.drop(TUESDAY, *notices).call("run")
    assert grown.load("umap_coords")["map_version"].to_list() == [grown.load("map_model")["map_version"][0]] * 10


def test_a_broken_line_is_named_kept_and_counted_while_the_rest_goes_through(home):
    home.drop(MONDAY, OIL_CUT)
    with (home.path / f"data/inbox/{MONDAY}.jsonl").open("a") as file:
        file.write('{"title": "cut off\n')
    assert f"{MONDAY}.jsonl, line 2" in home.call("run")
    assert "cut off" in home.load("refusals")["raw"].item()
    assert "line 2" in home.report(MONDAY).read_text()
    assert home.load("report_entries").height == 1


def test_a_broken_reader_keeps_their_last_requests_and_stops_nobody(home):
    home.drop(MONDAY, OIL_CUT, MATCH).call("run")
    readers = [{"name": "desk", "requests": [OIL | {"exclud": "x"}]}, {"name": "sport", "requests": [FOOTBALL]}]
    (home.path / "readers.yaml").write_text(json.dumps({"readers": readers}))

    assert "readers.yaml, line 1: exclud is not a known key; did you mean exclude?" in home.call("run", exit_code=1)
    assert home.load("report_entries")["reader"].to_list() == ["desk", "sport"]


def test_a_removed_reader_leaves_no_report_behind(home):
    home.drop(MONDAY, OIL_CUT).call("run")
    home.ask(OIL, reader="other").call("run")
    assert {path.stem for path in home.report(MONDAY).parent.iterdir()} == {"other"}


def test_a_model_that_cannot_be_downloaded_says_how_to_use_a_folder(home, monkeypatch):
    import huggingface_hub.constants

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    home.configure(embeddings={"model": "nobody/nothing"}).drop(MONDAY, OIL_CUT)
    output = home.call("run", exit_code=1)
    assert "nobody/nothing" in output and "give that folder as `model`" in output


def test_a_model_loads_from_a_folder_in_the_project(home):
    from tldr_assets.sources.models import model_file

    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (home.path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(model_file("Xenova/all-MiniLM-L6-v2", name, home.path), home.path / "model" / name)
    home.configure(embeddings={"model": "model"}).drop(MONDAY, OIL_CUT).call("run")
    assert home.load("report_entries").height == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "yesterday"], "'yesterday' is not a day"),
        (["--from", TUESDAY, "--to", MONDAY], "is after the last"),
    ],
)
def test_bad_dates_are_named(home, arguments, message):
    assert message in home.call("run", *arguments, exit_code=1)


def test_a_folder_that_is_not_a_project_is_left_untouched(tmp_path):
    assert "tldr-assets init" in Home(tmp_path).call("run", exit_code=1)
    assert not list(tmp_path.iterdir())


def test_init_overwrites_nothing(home):
    before = (home.path / "readers.yaml").read_text()
    home.call("init")
    assert (home.path / "readers.yaml").read_text() == before
    assert "no input yet" in home.call("run")


def test_a_fault_of_ours_is_raised_as_it_is_and_its_run_shows_as_failed(home, monkeypatch):
    from tldr_assets.pipeline.assets import features

    monkeypatch.setattr(features, "article_terms", lambda content: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        home.drop(MONDAY, OIL_CUT).call("run")
    assert [run.is_failure for run in home.runs()] == [True]
