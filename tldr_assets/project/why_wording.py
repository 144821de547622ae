"""An explanation as plain sentences."""

from collections.abc import Iterator

from tldr_assets.project.scoring import Score
from tldr_assets.project.why import Explanation


def in_words(explanation: Explanation, *, commands: bool = True) -> list[str]:
    """The verdict first. Without `commands`, it is for someone who has buttons instead of a terminal."""
    run = "`tldr-assets run`" if commands else "the next build"
    stale = [f"The day is out of date, so {run} may change this."] if explanation.stale else []
    return [*_verdict(explanation, run, commands), *stale]


def _verdict(it: Explanation, run: str, commands: bool) -> Iterator[str]:
    if it.entry:
        form = "in full" if it.entry.in_full else "as a headline"
        place = f"entry {it.entry.rank} ({it.entry.status.upper()}, {form}) under {it.entry.request}"
        if it.verdict == "merged":
            yield f"Merged into the story “{it.entry.headline}”, shown to {it.reader} as {place}."
            if not it.scores[0].relevant and it.scores[0].blocked_by:
                yield f"It could not be the one quoted, because it {it.scores[0].blocked_by}."
            if commands:
                yield "If it is another event, `tldr-assets curate split` parts them."
        else:
            yield f"Shown to {it.reader} as {place}."
            yield from (score.why for score in it.scores if score.request == it.entry.request and score.relevant)
        if it.edit and it.edit.action == "pin":
            yield "An analyst pinned it."
        return
    match it.verdict:
        case "never_collected":
            yield "Never collected: no stored or refused item has that link, id or title."
        case "refused":
            yield f"Refused: {it.cause}"
        case "forgotten":
            yield f"Forgotten: it was withdrawn with `forget` on {it.cause}."
        case "not_built":
            yield f"Not built yet: it was collected, and {run} will build its day."
        case "no_requests":
            remedy = " `tldr-assets run --from DAY` applies today's." if commands else ""
            yield f"No report: {it.reader} had no requests on that day.{remedy}"
        case "excluded":
            yield f"Excluded: it answers {it.scores[0].request}, but {it.scores[0].blocked_by}."
        case "below_cut":
            yield f"Below the cut for {_shortfall(it.scores[0])}"
            yield from (f"And for {_shortfall(score)}" for score in it.scores[1:3])
        case "dropped" if it.edit and it.article and it.edit.day != it.article.day:
            yield f"Dropped: it repeats a story that an analyst dropped on {it.edit.day}."
        case "dropped":
            yield f"Dropped: an analyst took its story out of {it.reader}'s report."
        case _ if it.told:
            yield f"Already told on {it.told.day}: “{it.told.headline}”. It adds nothing to that."
        case _:
            yield "Already told: it adds nothing to earlier articles that were relevant to this reader."


def _shortfall(score: Score) -> str:
    needed = f"it scored {score.score:.3f} and needed {score.score - score.margin:.3f}"
    blocked = f" It also {score.blocked_by}." if score.blocked_by else ""
    return f"{score.request}, by {-score.margin:.3f}: {needed}. {score.why}{blocked}"
