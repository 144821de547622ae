"""The site in Chromium."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tldr_assets.project.feedback import read_feedback
from tldr_assets.project.folder import Project
from tldr_assets_tests.projects import FOOTBALL, MATCH, OIL, OIL_CUT, OIL_FIELD
from tldr_assets_tests.web.visiting import client_of, every_page, get, served

DAY = "2025-03-01"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 900}
PATIENCE = 120_000

expect.set_options(timeout=PATIENCE)


@contextmanager
def visit(browser, client, **options):
    """Fails if a script does, or if anything is asked of another host."""
    faults = []
    with served(client.app) as address, browser.new_context(base_url=address, **options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        yield page
    assert faults == []


def run(home):
    """Playwright keeps an event loop going in this thread, which Dagster warns about."""
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(home.call, "run").result()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_an_analysts_morning(browser, home):
    (home.path / "readers.yaml").write_text(
        json.dumps({"readers": [{"name": "desk", "approval": True, "requests": [OIL]}]})
    )
    run(home.drop(DAY, OIL_CUT, OIL_FIELD, MATCH))
    with visit(browser, client_of(home)) as page:
        page.goto("/")
        cut, field, match = (page.locator("article", has_text=each["title"]) for each in (OIL_CUT, OIL_FIELD, MATCH))
        button(cut, "Useful").click()
        expect(button(cut, "Useful")).to_have_attribute("aria-pressed", "true")
        assert [entry["kind"] for entry in read_feedback(Project(home.path))] == ["useful"]

        cut.get_by_text("Note", exact=True).click()
        cut.get_by_role("textbox").fill("The minister will ask.")
        button(field, "Drop").click()
        expect(button(page, "Restore")).to_be_visible()
        expect(field).to_have_count(0)
        button(cut, "Save note").click()  # what was typed has outlasted the rebuild
        expect(cut.locator(".edit")).to_contain_text("The minister will ask.")
        expect(button(cut, "Useful")).to_have_attribute("aria-pressed", "true")

        page.get_by_role("link", name="Why?").click()
        page.get_by_role("textbox").fill("rovers win")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Below the cut for Oil")).to_be_visible()
        button(page, "Pin it to the report").click()
        page.get_by_role("link", name="See the entry").click()
        button(match, "Unpin").click()
        expect(match).to_have_count(0)

        page.get_by_role("link", name="Requests").click()
        page.get_by_role("link", name="Edit and backtest").click()
        expect(page.locator("#backtest")).to_contain_text("0 gained, 0 lost, 1 kept")
        page.get_by_label("Must not have").fill("OPEC")
        expect(page.locator("#backtest")).to_contain_text("0 gained, 1 lost, 0 kept")
        page.get_by_label("Must not have").fill("olive")
        button(page, "Save").click()
        expect(page.get_by_text("olive")).to_be_visible()
        page.get_by_role("link", name="Add a request").click()
        page.get_by_label("What do you want to know?").fill(FOOTBALL["text"])
        expect(page.locator("#backtest")).to_contain_text(MATCH["title"])
        button(page, "Save").click()

        page.get_by_role("link", name="Edition", exact=True).click()
        expect(match).to_be_visible()
        button(page, "Approve").click()
        expect(page.get_by_text("Approved.")).to_be_visible()

    home.call("deliver", "--now")
    (sent,) = (path.read_text() for path in (home.path / "data" / "editions").glob("2*/*.html"))
    assert "The minister will ask." in sent
    assert MATCH["title"] in sent
    assert OIL_FIELD["title"] not in sent


def test_every_page_is_accessible_and_fits_a_phone(browser, built_demo, server):
    axe, client, faults = Path(server("axe")).read_text(), client_of(built_demo), []
    with visit(browser, client) as page:
        for path in [*every_page(client, "energy-desk"), "/nowhere"]:
            page.goto(path)
            if path.startswith(("/map", "/requests/edit")):
                expect(page.locator("[data-drawn], [aria-busy=false]")).to_be_visible()
            page.evaluate(axe)
            for size, theme in ((DESKTOP, "light"), (PHONE, "dark")):
                page.set_viewport_size(size)
                page.emulate_media(color_scheme=theme)
                found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
                serious = (each for each in found if each["impact"] in ("serious", "critical"))
                faults += [(path, theme, each["id"], each["nodes"][0]["html"][:150]) for each in serious]
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append((path, "is wider than a phone"))
    assert faults == []


def test_the_map_filters_and_opens_an_article_by_keyboard_and_by_click(browser, built_demo):
    content = built_demo.load("content")
    latest = content.filter(day=content["day"].max())
    with visit(browser, client_of(built_demo), viewport=DESKTOP) as page:
        page.goto("/map")
        canvas = page.locator("canvas")
        expect(canvas).to_have_attribute("data-drawn", str(content.height))
        picture = canvas.screenshot()
        button(page, "2-D").click()
        page.get_by_label("From").press("End")
        expect(canvas).to_have_attribute("data-drawn", str(latest.height))
        assert canvas.screenshot() != picture

        canvas.press("n")
        expect(page.locator(".tip")).to_contain_text(latest["title"][0])
        canvas.press("Enter")
        expect(page.locator("h1")).to_have_text(latest["title"][0])

        page.goto("/map?topic=Weather")
        expect(page.locator(".legend [aria-pressed=true]")).to_contain_text("Weather")
        expect(canvas).to_have_attribute("data-drawn", page.locator(".legend [aria-pressed=true] small").inner_text())
        x, y = canvas.evaluate(
            """canvas => {
                const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
                const lowest = data.findLastIndex((value, at) => at % 4 === 3 && value > 80) >> 2;
                return [lowest % width, Math.floor(lowest / width)];
            }"""
        )
        canvas.click(position={"x": x, "y": y})
        expect(page.locator(".masthead")).to_contain_text("Weather")


def test_a_map_of_many_points_is_drawn_in_its_topics_colours(browser, built_demo):
    client = client_of(built_demo)
    points = get(client, "/api/map")
    many = points | {column: points[column] * 1200 for column in ("content_id", "x", "y", "z", "day", "topic")}
    with visit(browser, client, viewport=DESKTOP) as page:
        page.route("**/api/map", lambda route: route.fulfill(json=many))
        page.goto("/map")
        expect(page.locator("canvas")).to_have_attribute("data-drawn", str(len(many["x"])))
        assert page.locator("canvas").evaluate(
            """canvas => {
                const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
                const colour = document.querySelector(".legend i").style.background.match(/\\d+/g);
                const fits = (at) => colour.every((part, i) => Math.abs(data[at + i] - part) < 3);
                return data.some((_, at) => at % 4 === 0 && fits(at));
            }"""
        )


def test_hostile_text_stays_text_on_every_page(browser, home):
    markup = "\"'><img src=x onerror=alert(1)>{{7*7}}"
    reader, link = f"R&D/{markup}", "javascript:alert(1)"
    article = {"title": f"{OIL_CUT['title']} {markup}", "text": f"{OIL_CUT['text']} {markup}", "topics": [markup]}
    home.ask({"title": f"Oil {markup}", "text": OIL["text"]}, reader=reader)
    known = {"name": markup, "type": "ORG", "aliases": ["OPEC"]}
    (home.path / "reference.yaml").write_text(json.dumps({"names": [known]}))
    run(home.drop(DAY, article | {"source": markup, "url": link}, MATCH))
    client = client_of(home)
    with visit(browser, client) as page:
        for path in every_page(client, reader, DAY):
            assert page.goto(path).ok, path
            if path.startswith("/map"):
                page.locator("canvas[data-drawn]").press("n")
                expect(page.locator(".tip small")).to_be_visible()
            assert markup in page.inner_text("body"), path
            assert page.locator("img, [onerror], [href^=javascript]").count() == 0, path


def test_logging_in_and_rating_need_no_script(browser, demo_copy):
    token = demo_copy.call("token", "supply-chain").split()[-1]
    with visit(browser, client_of(demo_copy, require_login=True), java_script_enabled=False) as page:
        page.goto("/reports/2026-03-08")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator(".masthead")).to_contain_text("supply-chain")
        button(page, "Not relevant").first.press("Enter")
        expect(button(page, "Not relevant").first).to_have_attribute("aria-pressed", "true")
