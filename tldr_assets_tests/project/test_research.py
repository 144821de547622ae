"""Collecting from a loopback server that follows the documented contracts, and releasing."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import nbformat
import polars as pl
import pytest
from nbclient import NotebookClient
from opensearchpy import OpenSearch

from tldr_assets.errors import InputError
from tldr_assets.project.collecting import collect_live
from tldr_assets.project.folder import Project
from tldr_assets.project.research import land_demo_works, landscape_page
from tldr_assets.project.research.exports import export_search
from tldr_assets.project.research.intake import collect_sources, land_files, read_landed, withdraw
from tldr_assets.project.research.lookups import given_names, work_vectors
from tldr_assets.project.research.sample import fictional_works
from tldr_assets.sources.research import api
from tldr_assets_tests.projects import Home
from tldr_assets_tests.sites import serving
from tldr_assets_tests.works import author, save, work

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def openalex(home, monkeypatch):
    """`faults` gives the status for a cursor, once each."""
    monkeypatch.setattr(api, "PAUSES", (0,))
    with serving() as site:
        site.works, site.faults = [work(number) for number in range(1, 251)], {}

        def listing(request):
            asked = dict(parse_qsl(urlsplit(request.path).query))
            if site.faults.get(asked["cursor"]):
                request.answer(status=site.faults[asked["cursor"]].pop())
                return
            start = int(asked["cursor"].replace("*", "0"))
            end = start + min(int(asked["per_page"]), 100)
            meta = {"count": len(site.works), "next_cursor": str(end) if start < len(site.works) else None}
            results = [each | {"authorships": each["authorships"][:100]} for each in site.works[start:end]]
            request.answer(json.dumps({"meta": meta, "results": results}), X_RateLimit_Reset="7200")

        site.on("/works", listing)
        place = {"id": f"I{int('FR', 36)}", "geo": {"city": "Lyon", "country_code": "FR", "latitude": 45.7}}
        site.put("/institutions", json.dumps({"meta": {"count": 1}, "results": [place]}))
        query = {"name": "Widgets", "topics": ["subfields/1", "subfields/2"], "only_with_doi": True}
        home.configure(research={"openalex": {"url": site.url, "key": "s3cret", "queries": [query]}})
        yield site


def test_a_spent_budget_keeps_what_was_fetched_publishes_nothing_and_resumes(home, openalex):
    openalex.faults = {"100": [429], "200": [429, 429]}
    said = home.call("research", exit_code=1)
    assert "budget is spent; retry after" in said and "200 of 250 works are kept" in said and "s3cret" not in said
    assert landscape_page(Project(home.path)) is None
    assert "filter=topics.subfield.id:1|2,has_doi:true" in openalex.paths()[0].replace("%7C", "|")
    assert "api_key=s3cret" in openalex.paths()[0]

    openalex.asked.clear()
    collect_sources(project := Project(home.path))
    assert "cursor=200" in openalex.paths()[0]
    assert read_landed(project, "works").height == 250
    assert read_landed(project, "institutions")["city"].to_list() == ["Lyon"]
    openalex.asked.clear()
    collect_sources(project)
    assert not openalex.asked


def test_an_outage_is_named_and_leaves_no_half_corpus(home, openalex):
    openalex.faults = {"100": [503, 503]}
    with pytest.raises(InputError, match=r"503.*retry in a few minutes.*100 of 250"):
        collect_sources(Project(home.path))


def test_a_cut_list_of_authors_is_fetched_whole_or_flagged(home, openalex):
    openalex.works = [work(number, [author("FR")] * 100 + [author("KE")]) for number in (1, 2)]
    openalex.put("/works/W1", json.dumps(openalex.works[0]))
    collect_sources(project := Project(home.path))
    whole, cut = read_landed(project, "works").to_dicts()
    assert whole["authorships"][-1]["institutions"][0]["country"] == "KE"
    assert (whole["authors_complete"], cut["authors_complete"]) == (True, False)


def test_new_papers_enter_the_daily_report_once(home, openalex):
    now = datetime.now(UTC)
    openalex.works = [work(1, publication_date=str(now.date()), doi="https://doi.org/10.1/X", is_retracted=True)]
    project = Project(home.path)
    assert [collect_live(project, now + timedelta(hours=hours)).new for hours in (0, 1, 7)] == [1, 0, 0]
    assert sum("cursor=*" in path for path in openalex.paths()) == 2
    paper = project.landing.read([now.date()]).row(0, named=True)
    assert (paper["title"], paper["url"]) == ("RETRACTED: Paper 1", "https://doi.org/10.1/x")
    assert json.loads(paper["metadata"])["authors"] == "Ana Lima"


def test_the_world_bank_is_paged_and_its_errors_stop_nothing_else(home):
    def population(request):
        page = int(dict(parse_qsl(urlsplit(request.path).query))["page"])
        row = {"indicator": {"id": "SP.POP.TOTL"}, "country": {"id": "NA"}, "date": str(2019 + page), "value": page}
        request.answer(json.dumps([{"page": page, "pages": "2"}, [row]]))

    with serving() as site:
        site.put("/country", json.dumps([{"page": 1, "pages": 0}, None]))
        site.put("/country/all/indicator/NO.SUCH", json.dumps([{"message": [{"value": "Invalid value"}]}]))
        site.on("/country/all/indicator/SP.POP.TOTL", population)
        project = Project(home.configure(research={"world_bank": {"url": site.url, "indicators": "NO.SUCH"}}).path)
        land_files(project, {"works": [save(home.path / "works.jsonl", work(1))]})
        assert collect_sources(project)["note"].drop_nulls().to_list() == ["answered: Invalid value"]
    assert read_landed(project, "indicators").select("country", "year").rows() == [("NA", 2020), ("NA", 2021)]


def test_a_snapshot_gives_each_works_newest_version_and_a_damaged_file_nothing(home):
    (folder := home.path / "snapshot").mkdir()
    newer = [work(1, cited=9, updated_date="2026-01-02"), work(2, updated_date="2025-01-01"), work(3, cited="many")]
    packed = gzip.compress(save(home.path / "lines", *newer).read_bytes())
    (folder / "part_000.gz").write_bytes(packed)
    (folder / "part_001.gz").write_bytes(gzip.compress(save(home.path / "lines", work(8)).read_bytes())[:-9])
    older = [work(n, updated_date="2025-12-31T23:00:00", abstract_inverted_index='{"hi":[0]}') for n in (1, 4)]
    pl.DataFrame(older).write_parquet(folder / "part_002.parquet")
    (folder / "deleted_ids.csv").write_text("work_id,deleted_date\nW2,2025-06-01\n")
    (places := home.path / "places.csv").write_text("ID;Country Code;Latitude\nI1;NA;-22,5\n")

    landed = land_files(project := Project(home.path), {"works": [folder], "institutions": [places]})
    assert landed.missing_works and "part_001.gz: is not readable as gzip" in landed.unread[0]
    assert "line 3: has 'many' as its cited_by_count" in landed.sources[1].whole.refusals[0]
    kept = read_landed(project, "works").select("work_id", "citations", "abstract").rows()
    assert kept == [("W1", 9, "words about words"), ("W4", 1, "hi")]
    assert read_landed(project, "institutions").select("country", "latitude").rows() == [("NA", -22.5)]
    assert not project.landing.days()
    assert collect_sources(project).drop_nulls("note")["source"].to_list() == ["snapshot/part_001.gz"]
    assert withdraw(project, "snapshot") == 4


def test_an_abstract_is_encoded_once_for_each_model(home):
    works = pl.DataFrame({"work_id": ["W1", "W2", "W3"], "abstract": ["sea ice melts", "ice cores", "sea cores"]})

    def encode(ids, **settings):
        project = Project(home.configure(**settings).path)
        return pl.concat(work_vectors(project, works, pl.Series(ids))).sort("work_id")

    first, again = encode(["W1"]), encode(["W1", "W2"])
    assert again["vector"][0].equals(first["vector"][0])
    assert pl.read_parquet(home.path / "data/models/work_vectors/*/*.parquet").height == 2
    assert set(encode(["W1", "W2"], embeddings={"method": "tfidf"})["model"]).isdisjoint(again["model"])


def test_the_offline_table_of_names_gives_the_probability_of_female(home):
    names = dict(given_names(Project(home.path)).filter(pl.col("name").is_in(["maria", "john"])).rows())
    assert names["maria"] > 0.9 > 0.1 > names["john"]


def test_the_fictional_sample_gives_way_to_real_works(home):
    land_demo_works(project := Project(home.path))
    assert collect_sources(project)["source"].item().startswith("Fictional")
    land_files(project, {"works": [save(home.path / "real.jsonl", work(1))]})
    assert read_landed(project, "works")["work_id"].to_list() == ["W1"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    home = Home.create(tmp_path_factory.mktemp("research"))
    paper = work(7, "NA DE", title=MARKUP, publication_date=str(datetime.now(UTC).date()))
    assert "Added 1 recent paper" in home.call(
        "research", "--works", save(home.path / "all.jsonl", paper, *fictional_works())
    )
    return home


def test_the_sample_is_released_through_dagster_and_into_the_graph(released):
    assert [run.job_name for run in released.runs()] == ["build_research"]
    assert all(released.load(name).height for name in ("country_rca", "institution_rca", "country_similarity"))
    assert released.load("gender_diversity").is_empty()
    assert released.load("country_collaborations").filter(country_b="NA").rows() == [(2020, "DE", "NA", 1, 1, "full")]
    assert released.load("collaboration_edges").filter(target_id="country/NA")["source_id"].item() == "country/DE"


def test_a_figure_on_the_page_leads_to_its_papers_with_no_request_or_markup(released, browser):
    page, noise = browser.new_page(), []
    page.on("request", lambda request: noise.append(request.url))
    page.on("console", lambda message: noise.append(message.text))
    page.set_content(landscape_page(Project(released.path)))
    assert page.locator(".papers:visible").count() == 0
    page.click(".world a[href='#country-NA']")
    assert MARKUP in page.locator(".papers:visible").inner_text()
    targets = "links => links.filter(link => !document.querySelector(link.getAttribute('href'))).length"
    assert page.locator("section a").evaluate_all(targets) == 0
    assert not noise


def test_the_notebook_runs(released):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "research.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": str(released.path)}}).execute()
    assert all(cell.outputs for cell in notebook.cells if cell.cell_type == "code")


def test_works_are_exported_to_a_search_server(released, server, monkeypatch):
    monkeypatch.setenv("TLDR_ASSETS_SEARCH__URL", url := server("opensearch"))
    monkeypatch.setenv("TLDR_ASSETS_SEARCH__INDEX", "landscape")
    for way in ("rebuild", "add"):
        monkeypatch.setenv("TLDR_ASSETS_RESEARCH__SEARCH_EXPORT", way)
        assert export_search(Project(released.path)) == released.load("works").height
    found = OpenSearch(url).get(index="landscape-works", id="W7")["_source"]
    assert (found["field_name"], found["author_affiliation"]) == (["Topic 11"], ["NA College", "DE College"])
