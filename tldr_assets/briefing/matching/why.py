"""A match, in words."""

from tldr_assets.briefing.reference import ReferencePath

_MOST_WORDS = 4
# Words that are less of the request than this can't have made it relevant.
_TELLING_SHARE = 0.25
_TELLING_LIFT = 0.1


def explain(matched: list[tuple[str, float]], path: ReferencePath | None, *, reaches_cut: bool, lift: float = 0) -> str:
    """`matched` has the request's words that the article uses, in the reader's order, each with its share.

    `lift` is what the reader's ratings added to the score.
    """
    sentences = []
    if path:
        sentences.append(f"Names {path.end} ({path.in_words()})." if path.hops else f"Names {path.end}.")
        in_name = path.end.casefold().split()
        matched = [(word, share) for word, share in matched if word.casefold() not in in_name]
    elif reaches_cut and lift < _TELLING_LIFT and sum(share for _, share in matched) < _TELLING_SHARE:
        sentences.append("Close in meaning to your request" + ("." if matched else ", though in other words."))
    if matched:
        heaviest = sorted(matched, key=lambda pair: -pair[1])[:_MOST_WORDS]
        *others, last = (f"“{word}”" for word, share in matched if (word, share) in heaviest)
        sentences.append(f"Mentions {', '.join(others)} and {last}." if others else f"Mentions {last}.")
    if reaches_cut and lift >= _TELLING_LIFT:
        sentences.append("Like articles that you rated or opened.")
    elif not reaches_cut and lift <= -_TELLING_LIFT:
        sentences.append("Your ratings count against it.")
    return " ".join(sentences) or "Has none of your words, and isn't close enough in meaning."
