import re
import shutil
from datetime import timedelta

import pytest
from playwright.sync_api import sync_playwright

from tldr_assets.delivery.render import file_stem, render_html
from tldr_assets_tests.frames import DAY
from tldr_assets_tests.reports import entry, report, report_saying

COLOURS = """() => [...document.querySelectorAll("body *")].map(element => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor];
})"""


@pytest.fixture(scope="module")
def phone():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_context(viewport={"width": 320, "height": 640})
        browser.close()


@pytest.fixture
def page(phone):
    with phone.new_page() as page:
        yield page


@pytest.fixture
def saved(tmp_path):
    def save(document):
        path = tmp_path / str(document.day) / f"{file_stem(document.reader)}.html"
        path.parent.mkdir(exist_ok=True)
        path.write_text(render_html(document), encoding="utf-8")
        return path.as_uri()

    return save


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_markup_in_text_is_shown_and_nothing_is_fetched(page, saved):
    text = '</title>"><img src="logo.png"> Using <dialog> in R&amp;D {{ 1 + 1 }}'
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(saved(report_saying(text)))
    assert page.locator("article h3").inner_text() == text
    assert page.locator("img, dialog").count() == 0
    assert (len(requests), complaints) == (1, [])


def test_long_words_fit_a_small_phone(page, saved):
    page.goto(saved(report_saying("W" * 120)))
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_right_to_left_text_runs_from_the_right(page, saved):
    page.goto(saved(report(entry(headline="إعادة فتح الميناء", sentences=("أعيد فتح الميناء يوم الاثنين.",)))))
    assert page.locator("h3:dir(rtl), blockquote:dir(rtl)").count() == 2


@pytest.mark.parametrize(
    ("scheme", "media", "dark"), [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)]
)
def test_all_text_has_enough_contrast(page, saved, scheme, media, dark):
    page.emulate_media(color_scheme=scheme, media=media)
    page.goto(saved(report_saying("ana", "https://gazette.example/")))
    for colours in page.evaluate(COLOURS):
        ink, paper = (luminance(colour) + 0.05 for colour in colours)
        assert (ink / paper if dark else paper / ink) >= 4.5, colours


def test_the_keyboard_leads_from_an_update_to_the_earlier_entry(page, saved):
    saved(report(entry(story_id="s0", headline="Port shuts"), reader="R&D #1", day=DAY - timedelta(1)))
    page.goto(saved(report_saying("R&D #1")))
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/2025-03-09/*")
    assert page.locator(":target h3").inner_text() == "Port shuts"
