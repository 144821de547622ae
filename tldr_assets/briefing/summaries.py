"""The sentences to quote from an article, for one request."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from tldr_assets.briefing.sentences import body_sentences, is_whole, shorten
from tldr_assets.briefing.wording import stems_of

# Bounds the cost of a book-length item.
_MOST_SENTENCES = 400
# What a request's term is worth in a sentence once a quoted sentence has it already.
_REPEATED = 0.2
# How much of a request a sentence must answer to displace the opening: more than one commonplace term.
_ANSWERS = 0.35


class Quotable:
    """An article's sentences, split only as far as they are needed."""

    def __init__(self, title: str, text: str) -> None:
        self.title, self.text = title, text

    @cached_property
    def sentences(self) -> list[str]:
        """Whole sentences if there are any; else what text there is; else the title."""
        body = list(dict.fromkeys(islice(body_sentences(self.text), _MOST_SENTENCES)))
        whole = [sentence for sentence in body if is_whole(sentence) and sentence.rstrip(".") != self.title]
        return whole or body or [self.title or self.text.strip()]

    @cached_property
    def opening(self) -> str:
        """The first of `sentences`."""
        first = next(body_sentences(self.text), "")
        return first if is_whole(first) and first.rstrip(".") != self.title else self.sentences[0]


def choose_sentences(sentences: Sequence[str], request: str, *, most: int, max_characters: int) -> list[str]:
    """The first sentence, which sets the scene, then those that answer the request, else the next ones; in order."""
    wanted = stems_of(request)
    answered = [wanted & stems_of(sentence) for sentence in sentences]
    spread = Counter(term for terms in answered for term in terms)
    worth = {term: 1 / math.sqrt(count) for term, count in spread.items()}

    def answer(at: int) -> float:
        value = math.fsum(worth[term] for term in answered[at])
        return value if value >= _ANSWERS else 0

    quoted: dict[int, str] = {}
    room = max_characters
    while len(quoted) < most:
        # The first leaves room for an answer, and any other must fit whole.
        fitting = [at for at, sentence in enumerate(sentences) if at not in quoted and len(sentence) <= room]
        if not quoted:
            at = 0
        elif fitting:
            at = max(fitting, key=answer)
            if not answer(at) and at - 1 not in quoted:
                break
        else:
            break
        quoted[at] = shorten(sentences[at], room)
        room -= len(quoted[at]) + 1
        for term in answered[at]:
            worth[term] *= _REPEATED
    return [quoted[at] for at in sorted(quoted)]
