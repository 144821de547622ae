from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.clean import clean_articles
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT
from tldr_assets_tests.frames import frame


def clean(*rows):
    defaults = {"revision": 1, "title": "", "text": "", "source": "Gazette"}
    return clean_articles(
        frame(RAW_CONTENT, [defaults | {"content_id": f"c{at}"} | row for at, row in enumerate(rows)])
    )


def at(hour):
    return datetime(2025, 3, 10, hour, tzinfo=UTC)


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("Using &lt;dialog&gt; in R&amp;D &amp;amp; more", "Using <dialog> in R&D &amp; more"),
        ("<p>One <b>bold</b>.</p><P class='x'>Two<BR>three</P>", "One bold.\nTwo\nthree"),
        ("<p>Shell <BP> and <F> rose</p>", "Shell <BP> and <F> rose"),
        ('A<script>if (a<b) x("</p>")</script><!-- note --> <img src="a.png">word', "A word"),
        ("one<br>two", "one\ntwo"),
        ("bell\x07 and\x00 no\u00a0break", "bell and no break"),
        ("First.\r\n\r\n\r\nSecond.\nThird.", "First.\nSecond.\nThird."),
        (
            "Showers continued through the week in\nBahia, easing a drought that began in\nearly January.\n"
            "    The crop will be late.",
            "Showers continued through the week in Bahia, easing a drought that began in early January.\n"
            "The crop will be late.",
        ),
    ],
)
def test_text_is_made_plain(raw, plain):
    assert clean({"text": raw})["text"].item() == plain


@pytest.mark.parametrize(
    "text",
    [
        "If a < b and c > d, or a<b and c>d",
        "British Petroleum <BP>, Barnes <B>, Pandora <P> and Halliburton <HR> fell",
        "<Acme Holdings Ltd> wrote to <kim@example.org> about List<String>",
        "AT&T; see x.org/?a=1&copy=2",
        "Markets\n- oil rose\n- gold fell",
        "原油価格が上昇した。\nمی\u200cخواهم 👩\u200d💻 Ελλάδα",
    ],
)
def test_what_is_not_markup_stays(text):
    assert clean({"text": text})["text"].item() == text


def test_a_title_is_one_line():
    assert clean({"title": " <em>Port</em>\n reopens "})["title"].item() == "Port reopens"


@pytest.mark.parametrize(("times", "latest"), [((None, None), "2"), ((at(8), None), "2"), ((at(9), at(8)), "1")])
def test_the_latest_version_wins(times, latest):
    rows = [{"content_id": "c", "revision": n, "text": str(n), "published_at": time} for n, time in enumerate(times, 1)]
    assert clean(*rows).select("text", "revisions").rows() == [(latest, 2)]


def test_a_reprint_points_to_the_days_first_copy():
    content = clean(
        {"text": "<p>Same.</p>", "published_at": at(9)},
        {"text": "Same.", "published_at": at(8)},
        {"title": "Only a title"},
        {"title": "Another title"},
        {"text": "Same.", "day": date(2025, 3, 11)},
    )
    assert content["reprint_of"].to_list() == ["c1", None, None, None, None]


def test_an_empty_day_keeps_its_types():
    assert clean_articles(RAW_CONTENT.empty()).schema == CONTENT.schema


@given(st.text("ab Z.-\n\r\t\u00a0\u2028語", max_size=200))
def test_reflowing_changes_only_white_space(text):
    cleaned = clean({"text": text})["text"].item()
    assert "".join(cleaned.split()) == "".join(text.split())
    assert "\n\n" not in cleaned


WRAPPED = (
    "United Harbours that the port authorities in the north were\n"
    "blocking the export of smoked fish from the islands to the\n"
    "countries of the mainland."
)


@pytest.mark.parametrize(
    ("first", "rest", "joined"),
    [
        ("Norland has complained to the", "", True),
        ("Norland has warned Greater", "\n    It gave no date.", True),
        ("Trade news", "", False),
    ],
)
def test_a_short_first_line_is_joined_unless_it_may_be_a_heading(first, rest, joined):
    raw = frame(RAW_CONTENT, [{"content_id": "a", "revision": 1, "text": f"{first}\n{WRAPPED}{rest}"}])
    assert clean_articles(raw)["text"].item().startswith(f"{first} United") == joined


def test_a_terminals_colour_codes_go_whole():
    assert clean({"title": "\x1b[1;32mPort\x1b[0m reopens [1m]"})["title"].item() == "Port reopens [1m]"
