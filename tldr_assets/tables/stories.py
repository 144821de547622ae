"""Events, how they follow one another, and which ones a reader is told."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, READER, REQUEST, STORY_ID, TEXTS, Column, Table

STORIES = Table(
    "stories",
    grain="article",
    key=("content_id",),
    role="warehouse",
    columns=(CONTENT_ID, STORY_ID),
)

STORY_LINKS = Table(
    "story_links",
    grain="story and an earlier story on the same event",
    key=("story_id", "earlier_story_id"),
    columns=(
        STORY_ID,
        Column("earlier_story_id", pl.String, "A story within the look-back that this one follows."),
        Column("earlier_day", pl.Date, "That story's day."),
        Column("similarity", pl.Float64, "How alike the two are."),
    ),
)

REPORT_ENTRIES = Table(
    "report_entries",
    grain="story shown to a reader, in full or as a headline",
    key=("reader", "rank"),
    role="warehouse",
    columns=(
        READER,
        REQUEST,
        Column("rank", pl.Int32, "The story's place in the reader's whole report, from 1."),
        STORY_ID,
        Column("content_id", pl.String, "The quoted article."),
        Column("status", pl.String, "`new`, or `update` if the reader was told of the event before."),
        Column("in_full", pl.Boolean, "False if it is shown only as a headline."),
        Column("score", pl.Float64, "The quoted article's score for the request."),
        Column("headline", pl.String, "The article's title, or the start of its text if it has none."),
        Column("summary", pl.String, "The quoted sentences, joined."),
        Column("sentences", TEXTS, "The quoted sentences, in the article's order."),
        Column("why", pl.String, "Why this reader sees it, in words."),
        Column("earlier_day", pl.Date, "For an update, when the reader was last told, if the look-back shows it."),
        Column("earlier_story_id", pl.String, "For an update, the story that they were told."),
        Column("earlier_headline", pl.String, "For an update, that story's headline."),
    ),
)
