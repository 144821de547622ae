"""What an article says that a reader has not been told. In doubt, a sentence is news."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import filterfalse, pairwise
from operator import sub

from tldr_assets.briefing.prose.article import LONGEST, Article, Claims
from tldr_assets.briefing.prose.sentences import is_whole
from tldr_assets.briefing.prose.wording import MAYBE, NOT, PASSIVE, WEEKDAYS, is_number, is_outcome

# A rewording may put other words for this share of a sentence's.
_REWORDED = 1 / 3
# ...and draw on this many of the told sentences.
_SOURCES = 3
# This many untold words in a row say something of their own.
_PHRASE = 3
# In a sentence of fewer words than this, such as a headline, every one counts.
_TERSE = 6
# These matter only in place of something else.
_INCIDENTAL = WEEKDAYS | {MAYBE, PASSIVE}


def new_sentences(article: Article, told: Sequence[Article]) -> Iterator[str]:
    """The article's sentences that add to the told articles, which come latest first. None for a repeat."""
    memory = _Memory(told)
    reprint = any(article.text == earlier.text for earlier in told) and not article.is_title_only
    found = False
    for sentence in () if reprint else article.sentences:
        if memory.lacks(sentence, article):
            found = True
            yield sentence
    if found or article.is_title_only:
        return
    # Outlets write their own titles and headings, so there only a changed fact counts.
    if memory.is_corrected_by(article.title, article):
        yield article.title
    for line in () if reprint else filterfalse(is_whole, article.body):
        claims = article.claims(line)
        is_heading = len(claims) <= _PHRASE and not any(map(_is_decisive, claims))
        if not is_heading and memory.lacks(line, article):
            yield line


class _Memory:
    def __init__(self, told: Sequence[Article]) -> None:
        self._told = told

    def _has_verbatim(self, line: str) -> bool:
        return any(line == earlier.title or line in earlier.body for earlier in self._told)

    @cached_property
    def _sentences(self) -> dict[Claims, frozenset[str]]:
        return {claims: keys for earlier in self._told for claims, keys in earlier.statements.items()}

    def _untold(self, keys: set[str]) -> set[str]:
        return reduce(sub, (earlier.keys for earlier in self._told), keys)

    def lacks(self, sentence: str, article: Article) -> bool:
        if self._has_verbatim(sentence) or not (claims := article.claims(sentence)):
            return False
        keys = set(claims)
        unknown = self._untold(keys) - _INCIDENTAL
        if len(claims) > LONGEST or len(unknown) > _REWORDED * len(keys) or unknown & article.names:
            return True
        sources = self._sources(keys)
        if not sources or _changes_a_fact(claims, sources) or self._reverts(keys):
            return True
        added = keys.difference(*sources) - _INCIDENTAL
        return bool(added) and not _stand_for_told_words(added, claims, sources[0])

    def is_corrected_by(self, line: str, article: Article) -> bool:
        if self._has_verbatim(line) or not (claims := article.claims(line)):
            return False
        sources = self._sources(set(claims))
        if not sources or len(claims) > LONGEST:
            return False
        return _changes_a_fact(claims, sources) or any(map(is_outcome, self._untold(set(claims))))

    def _reverts(self, keys: set[str]) -> bool:
        """Whether the latest article said the same with another outcome: closed, reopened, then closed again."""
        latest = self._told[0]
        sentences = [set(latest.claims(line)) for line in (latest.title, *latest.body)]
        absent = set(filter(_is_decisive, keys)).difference(*sentences)
        return bool(absent) and any(keys - absent <= said and any(map(_is_decisive, said - keys)) for said in sentences)

    def _sources(self, keys: set[str]) -> list[Claims]:
        """The told sentences that the keys could have been drawn from, the closest first."""
        least = min(2, len(keys))
        shared = [(both, claims) for claims, said in self._sentences.items() if len(both := keys & said) >= least]
        sources: list[Claims] = []
        wanted = set(keys)
        while shared and len(sources) < _SOURCES:
            covered, sentence = max(shared, key=lambda pair: len(pair[0] & wanted))
            if not covered & wanted:
                break
            sources.append(sentence)
            wanted -= covered
        return sources


def _stand_for_told_words(added: set[str], claims: Claims, closest: Claims) -> bool:
    """Whether the added words are only another way to put those that the closest told sentence had."""
    keys = set(claims)
    dropped = set(closest) - keys
    in_order = iter(closest)
    return not (
        len(keys) < _TERSE
        or len(added) > min(_REWORDED * len(keys), len(dropped) + 1)
        or any(map(is_outcome, added | dropped))
        or any(added.issuperset(claims[at : at + _PHRASE]) for at in range(len(claims) - _PHRASE + 1))
        # Words put into a sentence that otherwise stands are an edit, and an edit has a reason.
        or all(key in in_order for key in claims if key not in added)
    )


def _changes_a_fact(claims: Claims, sources: list[Claims]) -> bool:
    keys, closest, known = set(claims), sources[0], set().union(*sources)
    return (
        any(map(is_number, keys - known))
        or _moves_a_number(claims, sources)
        or _swaps_roles(claims, closest)
        or (NOT in keys) != (NOT in closest)
        or (MAYBE in keys) != (MAYBE in closest)
        or bool(keys & WEEKDAYS - known and known & WEEKDAYS)
    )


def _moves_a_number(claims: Claims, sources: list[Claims]) -> bool:
    """Whether a told number now counts something else: 30 injured, then 30 dead."""
    counts = {pair for source in sources for pair in pairwise(source) if is_number(pair[0])}
    counted = {word for _, word in counts}
    return any(
        is_number(number) and word in counted and (number, word) not in counts for number, word in pairwise(claims)
    )


def _swaps_roles(claims: Claims, closest: Claims) -> bool:
    """Whether the doer and the done-to have changed places: Norland beats Sudland, then the reverse."""
    turned = (PASSIVE in claims) != (PASSIVE in closest)
    claims = tuple(key for key in claims if key != PASSIVE)
    for before, verb, after in zip(claims, claims[1:], claims[2:], strict=False):
        if (
            verb in closest
            and not (is_number(before) or is_number(after))
            and (is_outcome(verb) or set(claims) == set(closest))
        ):
            at = closest.index(verb)
            left, right = set(closest[:at]), set(closest[at + 1 :])
            if turned:
                left, right = right, left
            if before in right - left and after in left - right:
                return True
    return False


def _is_decisive(key: str) -> bool:
    return is_number(key) or is_outcome(key)
