"""Quoted summaries for a neutral request against an article's first three sentences, by ROUGE F1.

Each line has an `article` and either `highlights` or a list of `references`.
"""

import argparse
import gzip
import json
from itertools import islice
from pathlib import Path
from statistics import mean

from rouge_score.rouge_scorer import RougeScorer

from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.sentences import split_sentences
from tldr_assets.briefing.prose.summaries import choose_sentences
from tldr_assets.settings.stories import EntrySettings

MEASURES = ("rouge1", "rouge2")


def first_three(text: str) -> list[str]:
    return list(islice(split_sentences(text), 3))


def quoted(text: str) -> list[str]:
    article, settings = Article("", text), EntrySettings()
    return choose_sentences(
        article, article.sentences, "The day's news", most=settings.sentences, max_characters=settings.max_characters
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--size", type=int, help="read only this many articles")
    parser.add_argument("--no-stemming", action="store_true")
    options = parser.parse_args()
    with (gzip.open if options.file.suffix == ".gz" else open)(options.file, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in islice(lines, options.size)]

    scorer = RougeScorer(list(MEASURES), use_stemmer=not options.no_stemming)
    print(f"{len(rows):,} articles")
    for name, summarise in (("first three sentences", first_three), ("quoted summary", quoted)):
        summaries = [" ".join(summarise(row["article"])) for row in rows]
        scores = [
            scorer.score_multi(row.get("references") or [row["highlights"]], summary)
            for row, summary in zip(rows, summaries, strict=True)
        ]
        figures = "  ".join(f"{key} {mean(score[key].fmeasure for score in scores):.3f}" for key in MEASURES)
        print(f"{name:<22}{figures}  {mean(len(summary.split()) for summary in summaries):.0f} words")


if __name__ == "__main__":
    main()
