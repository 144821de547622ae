from datetime import UTC, datetime, timedelta

import pytest

from tldr_assets.briefing.report import compose_reports
from tldr_assets.briefing.report.document import EarlierEntry, Funnel, Outlet, Problem, Report, RisingTopic, Written
from tldr_assets.delivery.wording import date_note, notice
from tldr_assets.errors import StoreError
from tldr_assets.tables.health import SOURCE_HEALTH
from tldr_assets.tables.intake import REFUSALS
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS
from tldr_assets.tables.topics import TOPIC_METRICS
from tldr_assets.tables.written import WRITTEN_SUMMARIES
from tldr_assets_tests.frames import DAY, articles, frame
from tldr_assets_tests.reports import report_saying

ASKED = [("ana", "Ports", 1), ("ana", "Freight", 2), ("bo", "Oil", 1)]


def composed(
    *content,
    stories=None,
    entries=(),
    matches=(),
    topics=(),
    refusals=(),
    asked=ASKED,
    reverse=False,
    links=(),
    health=(),
    written=(),
):
    """Article n is in story n unless `stories` says otherwise; entries and matches name their article as `at`."""
    stories = stories or range(len(content))

    def of_article(row):
        at = row["at"]
        return {"reader": "ana", "request": "Ports", "content_id": f"c{at:03}", "story_id": f"s{stories[at]}"} | row

    usual = {"status": "new", "in_full": True, "headline": "Headline", "sentences": ["One.", "Two."], "why": "Why."}
    frames = {
        "requests": frame(REQUESTS, [{"reader": r, "request": q, "position": p} for r, q, p in asked]),
        "content": articles(*content),
        "stories": frame(STORIES, [of_article({"at": at}) for at in range(len(content))]),
        "report_entries": frame(
            REPORT_ENTRIES, [usual | {"rank": rank} | of_article(row) for rank, row in enumerate(entries, 1)]
        ),
        "matches": frame(MATCHES, list(map(of_article, matches))),
        "topic_metrics": frame(TOPIC_METRICS, topics),
        "refusals": frame(REFUSALS, refusals),
        "story_links": frame(STORY_LINKS, links),
        "source_health": frame(SOURCE_HEALTH, health),
        "written_summaries": frame(WRITTEN_SUMMARIES, list(map(of_article, written))),
    }
    return compose_reports(
        DAY, zone="UTC", **{name: each.reverse() if reverse else each for name, each in frames.items()}
    )


def match(at, margin, **more):
    return {"at": at, "score": 0.5 + margin, "margin": margin, "relevant": margin >= 0} | more


def test_every_reader_gets_a_section_for_each_request_even_on_an_empty_day():
    ana, bo = composed()
    assert [section.request for section in ana.sections] == ["Ports", "Freight"]
    assert (bo.reader, bo.funnel) == ("bo", Funnel(0, 0, 0, 0))
    assert composed(asked=[]) == []


def test_an_entry_names_each_outlet_once_and_the_quoted_one_first():
    ana, _ = composed(
        {"source": "Post"},
        {"source": "Post", "url": "https://post.example/1"},
        {"source": "Wire", "url": "https://wire.example/1"},
        {"source": "Wire", "url": "https://wire.example/2", "title": "Headline", "date_note": "Dated 2031."},
        stories=[0, 0, 0, 0],
        entries=[{"at": 3}],
    )
    (entry,) = ana.sections[0].entries
    assert entry.outlets == (Outlet("Wire", "https://wire.example/2"), Outlet("Post", "https://post.example/1"))
    assert (entry.titled, entry.date_note) == (True, "Dated 2031.")
    assert ana.funnel == Funnel(items=4, stories=1, for_you=1, already_told=0)


def test_an_entry_knows_where_its_quotation_skips_text():
    ana, _ = composed("One.\n\nTwo. Three. Four.", entries=[{"at": 0, "sentences": ["One.", "Two.", "Four."]}])
    assert ana.sections[0].entries[0].gaps == (2,)


def test_an_updates_timeline_has_only_entries_that_this_reader_was_shown():
    days = [DAY - timedelta(back) for back in range(5)]
    links = [
        {"day": days[at], "story_id": f"s{at}", "earlier_day": days[at + 1], "earlier_story_id": f"s{at + 1}"}
        for at in range(4)
    ]
    earlier = [{"at": 0, "day": days[at], "story_id": f"s{at}", "headline": f"Day {at}"} for at in (1, 2, 4)]
    earlier[0]["reader"] = "bo"
    ana, _ = composed("a", entries=[{"at": 0, "status": "update"}, *earlier], links=links)
    (entry,) = ana.sections[0].entries
    assert entry.timeline == (EarlierEntry(days[2], "s2", "Day 2"), EarlierEntry(days[4], "s4", "Day 4"))


def test_an_item_that_arrived_days_after_publication_is_marked_late():
    published = ({"published_at": datetime(2025, 3, day, 23, tzinfo=UTC)} for day in (8, 9))
    ana, _ = composed(*published, entries=[{"at": 0}, {"at": 1}])
    assert list(map(date_note, ana.sections[0].entries)) == ["Arrived late: published on Saturday 8 March 2025.", ""]


def test_a_written_summary_goes_to_its_reader_unless_it_was_rejected():
    entries = [{"at": 0}, {"at": 1}, {"at": 0, "reader": "bo", "request": "Oil"}]
    written = [{"at": 0, "text": "In short.", "model": "tiny"}, {"at": 1, "model": "tiny"}]
    ana, bo = composed("a", "b", entries=entries, written=written)
    assert [entry.written for entry in ana.sections[0].entries] == [Written("In short.", "tiny"), None]
    assert bo.sections[0].entries[0].written is None


@pytest.mark.parametrize(
    ("statuses", "title", "warning"),
    [
        (["empty", "empty"], "A quiet day", False),
        (["empty", "stale"], "A source has gone silent", True),
        (["empty", "failed"], "Some input could not be read", True),
        (["failed", "stale"], "No input could be read", True),
        ([], "No items arrived", True),
    ],
)
def test_a_day_without_articles_is_quiet_only_if_every_source_is_well(statuses, title, warning):
    health = [
        {"origin": f"o{at}", "source": f"Feed {at}", "status": status, "cause": f"is {status}"}
        for at, status in enumerate(statuses)
    ]
    shown = notice(composed(health=health)[0])
    assert (shown.title, shown.warning) == (title, warning)
    assert [line.partition(".")[0] for line in shown.lines] == [
        f"{row['source']} {row['cause']}" for row in health if row["status"] != "empty"
    ]


def test_the_bottom_line_is_the_top_three_and_the_rest_keep_their_sections():
    entries = [{"at": 2, "request": "Freight"}, {"at": 0, "sentences": []}, {"at": 1}, {"at": 3, "in_full": False}]
    ana, _ = composed(*"abcd", entries=entries)
    points = [(point.story_id, point.sentence) for point in ana.bottom_line]
    assert points == [("s2", "One."), ("s0", "Headline"), ("s1", "One.")]
    assert [entry.story_id for entry in ana.sections[0].entries] == ["s0", "s1"]
    assert [entry.story_id for entry in ana.sections[0].headlines] == ["s3"]


def test_relevant_stories_that_a_section_does_not_show_are_accounted_for():
    matches = [match(at, 0.1, request=request) for at in range(3) for request in ("Ports", "Freight")]
    ana, bo = composed(*"abc", stories=[0, 1, 1], entries=[{"at": 0}], matches=matches)
    assert [(section.already_told, section.told_under) for section in ana.sections] == [(1, ()), (1, ("Ports",))]
    assert (ana.funnel.already_told, bo.funnel.already_told) == (1, 0)


def test_near_misses_are_the_three_closest_stories_in_any_row_order():
    matches = [match(at, -0.01 * (6 - at)) for at in range(6)] + [match(5, -0.005, request="Freight")]
    given = {"stories": [0, 1, 2, 3, 3, 5], "matches": matches}
    ana, _ = reports = composed(*"abcdef", **given)
    assert [(miss.headline, miss.request) for miss in ana.near_misses] == [
        ("f", "Freight"),
        ("e", "Ports"),
        ("c", "Ports"),
    ]
    assert composed(*"abcdef", **given, reverse=True) == reports


def test_what_is_blocked_far_off_or_in_a_relevant_story_is_no_near_miss():
    matches = [match(0, -0.01, blocked_by="Has “cruise”."), match(1, -0.3), match(2, -0.01), match(3, 0.1)]
    ana, bo = composed(*"abcd", stories=[0, 1, 2, 2], matches=[*matches, match(2, -0.01, reader="bo", request="Oil")])
    assert ana.near_misses == ()
    assert [miss.headline for miss in bo.near_misses] == ["c"]


def test_a_topic_rises_only_with_a_clear_burst_of_several_articles():
    topics = [
        {"topic": topic, "originals": originals, "burst": burst, "expected": 1.04, "sources": 2}
        for topic, originals, burst in [("Oil", 9, 3), ("Other", 9, 5), ("Gas", 2, 5), ("Tin", 9, 1), ("Tea", 9, None)]
    ]
    assert composed(topics=topics)[0].rising_topics == (RisingTopic("Oil", 9, 1.0, 2),)


def test_refusals_are_counted_by_file_without_their_contents():
    refusals = [
        {"origin": "a.jsonl", "place": "line 10", "cause": "no text", "raw": "private"},
        {"origin": "a.jsonl", "place": "line 9", "cause": "not JSON", "raw": "private"},
        {"origin": "a.jsonl", "place": "further on", "cause": "cut short", "raw": "private"},
        {"origin": "b.csv", "place": "", "cause": "no header", "raw": "private"},
    ]
    ana, _ = composed(refusals=refusals)
    assert ana.problems == (Problem("a.jsonl", "line 9: not JSON", 3), Problem("b.csv", "no header", 0))
    assert b"private" not in ana.to_json()


def test_a_report_reads_back_from_its_json():
    report = report_saying("Zoë’s news", "https://gazette.example/")
    assert Report.from_json(report.to_json()) == report


@pytest.mark.parametrize(
    ("data", "cause"), [('{"format_version": 99}', "newer"), ('{"format_version": 1}', "damaged"), ("[", "damaged")]
)
def test_json_that_is_newer_or_damaged_is_refused(data, cause):
    with pytest.raises(StoreError, match=cause):
        Report.from_json(data)
