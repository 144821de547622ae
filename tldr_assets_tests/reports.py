"""Small report documents, so that a test spells out only the parts that it is about."""

from dataclasses import replace
from datetime import timedelta

from tldr_assets.briefing.report.document import (
    EarlierEntry,
    Entry,
    Funnel,
    NearMiss,
    Outlet,
    Point,
    Problem,
    Report,
    RisingTopic,
    Section,
    Written,
)
from tldr_assets_tests.frames import DAY


def entry(**given):
    usual = Entry(
        rank=1,
        story_id="s1",
        content_id="c1",
        status="new",
        headline="Port reopens",
        titled=True,
        sentences=("The port reopened on Monday.", "Nine ships were waiting."),
        gaps=(),
        why="Mentions port.",
        outlets=(Outlet("Gazette", "https://gazette.example/port"),),
        date_note=None,
    )
    return replace(usual, **given)


def report(*entries, **given):
    usual = Report(
        reader="ana",
        day=DAY,
        zone="Europe/Berlin",
        funnel=Funnel(items=1412, stories=268, for_you=len(entries), already_told=0),
        problems=(),
        bottom_line=tuple(Point(each.story_id, "Ports", each.sentences[0]) for each in entries[:3]),
        sections=(Section("Ports", "Port closures.", entries, (), 0, ()),),
        rising_topics=(),
        near_misses=(),
    )
    return replace(usual, **given)


def report_saying(text, url=None):
    """A report with every part, and `text` wherever an article's or a reader's words go."""
    outlet = Outlet(text, url)
    full = entry(
        status="update",
        headline=text,
        sentences=(text, f"{text} again", "More."),
        why=text,
        outlets=(outlet,),
        date_note=text,
        timeline=(EarlierEntry(DAY - timedelta(1), "s0", text),),
        pinned=True,
        split=True,
        notes=(text,),
    )
    return report(
        full,
        reader=text,
        problems=(Problem(text, text, kind="failed"), Problem(text, text, 2)),
        bottom_line=(Point("s1", text, text), Point("s2", text, text)),
        sections=(
            Section(text, f"{text} please", (full,), (replace(full, story_id="s2"),), 1, ()),
            Section("Other", "", (), (), 0, (text,), dropped=1),
            Section(
                "Written",
                "",
                (entry(story_id="s3", headline="", outlets=(outlet,), written=Written(text, text)),),
                (),
                0,
                (),
            ),
        ),
        rising_topics=(RisingTopic(text, 6, 1.2, 3),),
        near_misses=(NearMiss("c9", text, text, outlet),),
    )
