"""When two articles are the same item. Taking one for a revision hides the other, so doubt keeps both."""

import re
from collections import Counter
from typing import NamedTuple

from tldr_assets.digest import digest
from tldr_assets.sources.articles import Article

_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|igshid|ocid|cmpid)=", re.IGNORECASE)
_URL = re.compile(r"(?:https?://)?(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)(#[!/].*)?", re.IGNORECASE)
_WORD = re.compile(r"[-+−]?\d+(?:[.,]\d+)*|[\u3040-\u9fff]|\w+")  # Chinese and Japanese have no spaces
_DIGITS = re.compile(r"[0-9]+")
_ROW_NUMBER = re.compile(r"\D{0,5}\d{1,6}")
# Shares of words in common: enough when a link, an id or a file vouches for the pair, and when nothing does.
_MUCH_THE_SAME = 0.6
_NEARLY_THE_SAME = 0.8
# Texts with fewer words than this look alike by chance.
_SHORT = 40
_SAMPLE_WORDS = 16


class Identity(NamedTuple):
    """Three hashes, each finer than the last."""

    key: int  # the id, else the link, else the text
    item: int  # the content_id that the article gets unless it is a revision
    version: int  # everything that the source said


def identify(article: Article) -> Identity:
    """Nothing here depends on the file's name, the clock or other articles."""
    words = digest(article.title, article.text)
    link = canonical_url(article.url)
    key = digest("id", article.external_id) if article.external_id else digest("url", link) if link else words
    item = digest(key, words, link, article.given_source, article.given_date)
    version = digest(item, article.metadata, *article.source_topics)
    return Identity(int(key, 16), int(item, 16), int(version, 16))


def canonical_url(url: str | None) -> str:
    """The link without what varies between copies of it: scheme, www, tracking, fragment and a final slash."""
    if not url or not (parts := _URL.match(url)):
        return ""
    host, path, query, route = parts.groups("")
    kept = sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{host.lower().removesuffix(':443').removesuffix(':80')}{path.rstrip('/')}?{'&'.join(kept)}{route}"


def revision_likeness(old: Article, new: Article) -> float:
    """For two articles with one key: above 0 if the new one revises the old, and higher the closer they are."""
    same_file = old.origin == new.origin
    same_link = bool(old.url) and canonical_url(old.url) == canonical_url(new.url)
    other_outlet = bool(old.given_source and new.given_source) and old.given_source != new.given_source
    if other_outlet and not same_link and not same_file:
        return 0
    other_day = old.day != new.day and not (new.published_at and new.published_at == old.published_at)
    if other_day and not new.external_id and not new.url:
        return 0

    other_link = bool(old.url and new.url) and not same_link
    own_id = bool(new.external_id) and not _ROW_NUMBER.fullmatch(new.external_id or "")
    vouched = not other_day and (same_link or own_id or (same_file and not other_link))
    if not vouched and (_plainly_unlike(old.text, new.text) or _plainly_refilled(old, new)):
        return 0

    old_words, new_words = (_WORD.findall(f"{each.title} {each.text}".casefold()) for each in (old, new))
    if _only_respelt(old_words, new_words):
        return 1
    if not vouched and (other_link or max(len(old_words), len(new_words)) < _SHORT):
        return 0
    before, after = Counter(old_words), Counter(new_words)
    lost, gained = before - after, after - before
    likeness = 1 - (lost.total() + gained.total()) / max(len(old_words) + len(new_words), 1)
    if vouched:
        only_added = not lost and (same_link or own_id)  # a teaser or a flash, now in full
        return likeness if likeness >= _MUCH_THE_SAME or only_added else 0
    # A template is filled in anew with other figures; an edit mostly leaves them.
    refilled = all(any(char.isdigit() for word in words for char in word) for words in (lost, gained))
    return likeness if likeness >= _NEARLY_THE_SAME and not refilled else 0


def _plainly_unlike(old: str, new: str) -> bool:
    """A quick look at a few long words, which spares comparing in full the articles that only share a row number."""
    words = [word for word in new[:3000].lower().split() if 5 < len(word) < 15]
    if len(words) < _SAMPLE_WORDS:
        return False
    sample, text = words[:: len(words) // _SAMPLE_WORDS], old.lower()
    return 3 * sum(word in text for word in sample) < len(sample)


def _plainly_refilled(old: Article, new: Article) -> bool:
    """Whether each has digits that the other lacks, which spares splitting a daily template into words."""
    before, after = (set(_DIGITS.findall(f"{each.title} {each.text}")) for each in (old, new))
    return bool(before - after and after - before)


def _only_respelt(before: list[str], after: list[str]) -> bool:
    if not before or len(before) != len(after):
        return False
    return all(old == new or _is_typo(old, new) for old, new in zip(before, after, strict=True))


def _is_typo(one: str, other: str) -> bool:
    """A letter left out or two swapped. A changed letter is too often another word: Iran, Iraq."""
    short, long = sorted((one, other), key=len)
    if not 3 <= len(short) <= 40 or not (short + long).isalpha():
        return False
    return any(
        short in (long[:at] + long[at + 1 :], long[:at] + long[at : at + 2][::-1] + long[at + 2 :])
        for at in range(len(long))
    )
