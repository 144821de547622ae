"""The sentences to quote from an article, for one request."""

import math
from collections import Counter
from collections.abc import Sequence

from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.sentences import shorten
from tldr_assets.briefing.prose.wording import MAYBE, NOT, PASSIVE, claims_of

# What a request's term is worth in a sentence once a quoted sentence has it already.
_REPEATED = 0.2
# How much of a request a sentence must answer to be chosen for that: more than one term that runs through the text.
_ANSWERS = 0.5
# Failing an answer, a sentence comes from this many at the start, where news puts what matters.
_OPENING = 8
_DECAY = 0.3
# Words with which people ask, and which say nothing of what they want.
_ASKING = """
    news story article summary summarise summarize main key important general point development event happen day
    anything everything want know interested
"""
_NO_SUBJECT = frozenset((*claims_of(_ASKING), MAYBE, NOT, PASSIVE))


def choose_sentences(
    article: Article, offered: Sequence[str], request: str, *, most: int, max_characters: int
) -> list[str]:
    """The first sentence offered, which sets the scene, then the request's answers, then the most central; in order."""
    claims = [set(article.claims(sentence)) - _NO_SUBJECT for sentence in offered]
    spread = Counter(term for terms in claims for term in terms)
    worth = {term: 1 / math.sqrt(spread[term]) for term in claims_of(request) if term in spread}
    # No one sentence may crowd out the others.
    longest = max_characters if min(most, len(offered)) == 1 else max_characters * 2 // 3
    texts = [shorten(sentence, longest) for sentence in offered]
    said: set[str] = set()

    def answer(at: int) -> float:
        value = math.fsum(worth[term] * (_REPEATED if term in said else 1) for term in worth.keys() & claims[at])
        return value if value >= _ANSWERS else 0

    def centrality(at: int) -> float:
        shared = math.fsum(math.log(1 + spread[term]) * (0.3 if term in said else 1) for term in claims[at])
        return (
            shared / math.pow(len(offered[at]) + 40, 0.7) / (1 + _DECAY * at) * (0.5 if _is_speech(offered[at]) else 1)
        )

    chosen = [0 if most > 1 else max(range(len(offered)), key=answer)]
    while len(chosen) < most:
        said |= claims[chosen[-1]]
        room = max_characters - sum(len(texts[at]) + 1 for at in chosen)
        fitting = [at for at, text in enumerate(texts) if at not in chosen and len(text) <= room]
        fillers = [at for at in fitting if at < _OPENING and texts[at] == offered[at]]
        if answers := list(filter(answer, fitting)):
            chosen.append(max(answers, key=answer))
        elif fillers:
            chosen.append(max(fillers, key=centrality))
        else:
            break
    return [texts[at] for at in sorted(chosen)]


def _is_speech(sentence: str) -> bool:
    """Whether it opens with someone's words or holds half a quotation, and so reads badly alone."""
    return sentence[0] in "\"“'‘" or (sentence.count('"') + sentence.count("“") + sentence.count("”")) % 2 == 1
