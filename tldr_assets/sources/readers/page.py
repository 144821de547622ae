"""The article in a web page, without its menus and comments. Slow to import."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura
    from trafilatura.settings import Document


def extract_article(page: bytes) -> str:
    """Empty if it has none."""
    return trafilatura.extract(page, include_comments=False) or ""


def extract_fields(page: str) -> dict[str, str | None]:
    """Its text, with the title, date and link that it declares; none if it has no text."""
    dates = {"extensive_search": False, "original_date": True}
    found = trafilatura.bare_extraction(page, with_metadata=True, include_comments=False, date_extraction_params=dates)
    if not isinstance(found, Document) or not found.text:
        return {}
    title = found.title or ""
    fields = {"title": title, "text": found.text.removeprefix(f"{title}\n"), "date": found.date, "url": found.url}
    return fields | {"source": found.sitename, "author": found.author}
