"""Grouping, linking and telling, run together as the pipeline runs them."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tldr_assets.briefing.embed import embed_articles, to_column
from tldr_assets.briefing.entries import compose_entries, headline_of
from tldr_assets.briefing.names import find_mentions
from tldr_assets.briefing.stories import group_stories, likeness, link_stories
from tldr_assets.briefing.terms import article_terms
from tldr_assets.settings.stories import EntrySettings, StorySettings
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS
from tldr_assets_tests.frames import DAY, articles, frame

FERRY = "A ferry ran aground off Norhavn on Monday, injuring 12 passengers. The coastguard towed it back to port."
UNRELATED = [
    "Wheat prices fell after rain reached the plains.",
    "A new vaccine against malaria passed its last trial.",
    "The orchestra named a new chief conductor.",
    "Astronomers found water on a distant planet.",
    "Teachers will strike over pay next month.",
    "A museum returned three stolen bronzes.",
    "Hackers stole passwords from a video game maker.",
    "The central bank left interest rates unchanged.",
]


def on(offset):
    return DAY + timedelta(offset)


def features(content, encoder):
    return {
        "embeddings": embed_articles(content, encoder, EMBEDDINGS.empty()),
        "terms": article_terms(content),
        "mentions": find_mentions(content, REFERENCE_KNOWLEDGE.empty()),
    }


def group(content, encoder):
    return STORIES.conform(group_stories(content=content, **features(content, encoder), settings=StorySettings()))


def tell(encoder, *rows, in_full=12):
    """Every day's entries. A row's `wanted` maps each (reader, request) that finds it relevant to the margin."""
    content = articles(*({key: value for key, value in row.items() if key != "wanted"} for row in rows))
    matches = frame(
        MATCHES,
        [
            {"day": row.get("day", DAY), "content_id": f"c{at:03}", "reader": reader, "request": request}
            | {"score": margin, "margin": margin, "relevant": margin >= 0, "why": f"on {request}"}
            for at, row in enumerate(rows)
            for (reader, request), margin in row.get("wanted", {("ana", "News"): 0.1}).items()
        ],
    )
    requests = frame(REQUESTS, matches.select("reader", "request", text="request", query="request").unique().to_dicts())
    tables = features(content, encoder) | {"content": content, "matches": matches}
    tables |= {"stories": STORIES.empty(), "story_links": STORY_LINKS.empty()}
    entries = []
    for day in content["day"].unique().sort():

        def window(*names, day=day):
            return {name: tables[name].filter(pl.col("day").is_between(day - timedelta(7), day)) for name in names}

        tables["stories"] = tables["stories"].vstack(group(content.filter(day=day), encoder))
        links = link_stories(day, **window("stories", "embeddings", "terms", "mentions"), settings=StorySettings())
        tables["story_links"] = tables["story_links"].vstack(STORY_LINKS.conform(links))
        given = window("matches", "stories", "story_links", "content", "mentions")
        entries.append(compose_entries(day, requests=requests, **given, settings=EntrySettings(in_full=in_full)))
    return REPORT_ENTRIES.conform(pl.concat(entries))


@pytest.mark.parametrize("others", [[], UNRELATED])
@pytest.mark.parametrize(
    "pair",
    [
        (FERRY, "Twelve people were hurt when a ferry grounded near Norhavn, the coastguard said."),
        ("Norland raises fuel tax", "Fuel tax goes up in Norland"),
        ("Kestrel Air agreed to buy Alder Jet for $2 billion.", "Alder Jet is sold to its rival Kestrel Air."),
    ],
)
def test_two_reports_of_one_event_are_one_story_on_a_small_day(encoder, pair, others):
    ids = group(articles(*pair, *others), encoder)["story_id"]
    assert ids[0] == ids[1]
    assert ids.n_unique() == 1 + len(others)


@pytest.mark.parametrize("others", [[], UNRELATED])
@pytest.mark.parametrize(
    "pair",
    [
        ("Norland raises fuel tax", "Norland wins rowing final"),
        ("Norland raises fuel tax", "Norland closes schools"),
        ("South Africa holds election", "South Africa wins final"),
        [f"A strong earthquake struck {place} on Monday, damaging homes and roads." for place in ("Chile", "Japan")],
        [f"The Red Cross said floods in {place} had left thousands homeless." for place in ("Kenya", "Nepal")],
        [f"{name} Corp said fourth-quarter net profit rose on higher sales." for name in ("Kestrel", "Alder")],
        [
            {
                "title": f"{name} INC 4TH QTR NET",
                "text": f"Shr {a} cts vs {b} cts\nNet {a},{b}2 vs {b},{a}4\nRevs {a}5 vs {b}6\nYear {a}7 vs {b}8",
            }
            for name, a, b in (("GENERAL KILNS", 17, 84), ("ALDER GENERAL", 63, 15))
        ],
        [
            {"title": f"{name} INC 4TH QTR NET", "text": f"Shr {cents} cts vs 10 cts\nNet profit {cents},000 vs 9,000"}
            for name, cents in (("KESTREL", 12), ("ALDER", 31))
        ],
    ],
)
def test_look_alikes_about_different_things_stay_apart(encoder, pair, others):
    assert group(articles(*pair, *others), encoder)["story_id"].is_unique().all()


def test_reprints_stay_together_whatever_their_titles(encoder):
    content = articles({"title": "Kenya", "text": "Yes."}, {"title": "Opera", "text": "Yes.", "reprint_of": "c000"})
    assert group(content, encoder)["story_id"].n_unique() == 1


def test_a_story_larger_than_an_articles_neighbourhood_stays_whole():
    content = articles(*(f"{FERRY} Bulletin {number}." for number in range(400)))
    vectors = (1 + np.random.default_rng(0).normal(size=(400, 64)) / 2).astype(np.float32)
    embeddings = content.with_columns(to_column(vectors / np.linalg.norm(vectors, axis=1, keepdims=True)))
    given = {"embeddings": embeddings, "terms": article_terms(content), "mentions": MENTIONS.empty()}
    assert group_stories(content=content, **given, settings=StorySettings())["story_id"].n_unique() == 1


def test_days_without_articles_or_words_give_typed_rows(encoder):
    assert group(articles(), encoder).is_empty()
    assert group(articles("?!", "?!?"), encoder).height == 2
    assert tell(encoder, {"text": FERRY, "wanted": {("ana", "News"): -0.1}}).is_empty()


@pytest.mark.parametrize(
    "titles",
    [
        ("Orvo 4 released", "Orvo ships version 4", "Orvo 4 withdrawn"),
        ("Norland port closed", "Norland shuts its harbour", "Norland port reopens"),
        ("Court blocks Vantis merger", "Vantis merger blocked by court", "Court clears Vantis merger"),
        ("Mayor Quill resigns", "Quill steps down as mayor", "Quill withdraws resignation"),
        ("Norland raises rates to 5%", "Norland hikes rates to 5 per cent", "Norland cuts rates to 4%"),
        ("Norhavn fire kills 3", "Three dead in Norhavn blaze", "Norhavn fire kills 5"),
    ],
)
def test_a_story_is_new_then_left_out_then_an_update(encoder, titles):
    entries = tell(encoder, *({"day": on(at), "title": title} for at, title in enumerate(titles)))
    assert entries["day", "status", "summary", "earlier_day", "earlier_headline"].rows() == [
        (on(0), "new", titles[0], None, None),
        (on(2), "update", titles[2], on(0), titles[0]),
    ]


def test_what_was_told_is_decided_per_reader(encoder):
    entries = tell(
        encoder,
        {"text": FERRY, "wanted": {("ana", "Ferries"): 0.1, ("tom", "Ports"): -0.1}},
        {"text": FERRY, "day": on(1), "wanted": {("ana", "Ferries"): 0.1, ("tom", "Ports"): 0.1}},
    )
    assert entries["day", "reader", "status"].rows() == [(on(0), "ana", "new"), (on(1), "tom", "new")]


def test_a_story_reprinted_daily_for_a_fortnight_is_told_once(encoder):
    assert tell(encoder, *({"text": FERRY, "day": on(at)} for at in range(14)))["day"].to_list() == [DAY]


def test_an_update_never_points_at_a_reprint_that_was_left_out(encoder):
    reprints = ({"text": FERRY, "day": on(at)} for at in range(10))
    entries = tell(encoder, *reprints, {"text": f"{FERRY} Police arrested the ferry's captain.", "day": on(10)})
    assert entries["day", "status", "earlier_day"].rows() == [(DAY, "new", None), (on(10), "update", None)]


def test_an_update_quotes_what_is_new_though_a_reprint_matches_better(encoder):
    sequel = "Police arrested the ferry's captain."
    entries = tell(
        encoder,
        {"text": FERRY},
        {"text": FERRY, "day": on(1), "wanted": {("ana", "News"): 0.5}},
        {"text": f"{FERRY} {sequel}", "day": on(1)},
    )
    assert entries["status", "content_id", "summary"].rows()[1:] == [("update", "c002", sequel)]


def test_the_same_template_about_another_place_is_new_the_next_day(encoder):
    quakes = [f"A strong earthquake struck {place}, damaging homes and roads." for place in ("Chile", "Japan")]
    entries = tell(encoder, {"text": quakes[0]}, {"text": quakes[1], "day": on(1)})
    assert entries["status"].to_list() == ["new", "new"]


def test_a_partly_built_earlier_day_does_not_shift_the_links(encoder):
    content = articles({"text": UNRELATED[0]}, {"text": FERRY, "day": on(1)}, {"text": FERRY, "day": on(2)})
    stories = pl.concat(group(content.filter(day=on(at)), encoder) for at in (1, 2))
    links = link_stories(on(2), stories=stories, **features(content, encoder), settings=StorySettings())
    assert links["earlier_story_id", "story_id"].rows() == [tuple(stories["story_id"])]


def test_a_story_appears_once_under_its_best_request(encoder):
    entries = tell(
        encoder,
        {"text": FERRY, "wanted": {("ana", "Ports"): 0.2, ("ana", "Ferries"): 0.1}},
        {"text": f"{FERRY} It sails again soon.", "wanted": {("ana", "Ferries"): 0.3}},
    )
    assert entries["request", "content_id", "why"].rows() == [("Ferries", "c001", "on Ferries")]


def test_a_busy_request_leaves_full_entries_for_a_quiet_one(encoder):
    busy = [{"text": text, "wanted": {("ana", "Busy"): 1 - at / 10}} for at, text in enumerate(UNRELATED[:4])]
    entries = tell(encoder, *busy, {"text": FERRY, "wanted": {("ana", "Quiet"): 0.01}}, in_full=3)
    assert entries["rank", "in_full", "summary"].rows() == [
        (1, True, UNRELATED[0]),
        (2, True, UNRELATED[1]),
        (3, True, FERRY),
        (4, False, UNRELATED[2]),
        (5, False, UNRELATED[3]),
    ]


def test_an_untitled_item_is_headed_by_its_start():
    clause = "At least nine people are injured when a ferry runs aground in thick fog off the port of Norhavn"
    assert headline_of("Ferry aground", FERRY) == "Ferry aground"
    assert headline_of("", FERRY) == "A ferry ran aground off Norhavn on Monday, injuring 12 passengers."
    assert (
        headline_of("", f"{clause}, according to the coastguard and the ship's owner, Kestrel Lines.") == f"{clause}…"
    )


def test_a_day_too_large_to_compare_every_pair_still_finds_its_close_ones(monkeypatch):
    random = np.random.default_rng(0)
    vectors = np.repeat(random.normal(size=(500, 64)), 4, axis=0) + 0.4 * random.normal(size=(2000, 64))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def pairs():
        found = likeness.nearest_pairs(vectors, vectors, most=8, least_cosine=0.7)
        return set(zip(found.left.tolist(), found.right.tolist(), strict=True))

    exact = pairs()
    monkeypatch.setattr(likeness, "_MOST_COMPARISONS", 0)
    assert len(exact) > 7000
    assert len(pairs() ^ exact) < 0.01 * len(exact)
