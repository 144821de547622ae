"""Files that are one article each: plain text, Markdown, HTML and PDF."""

import io
import logging
import re
from collections.abc import Iterator
from typing import Any

import yaml

from tldr_assets.errors import InputError
from tldr_assets.sources.records import (
    MAX_ITEM_BYTES,
    NOT_TEXT,
    TOO_LARGE,
    InputFile,
    Record,
    Refusal,
    Shape,
    checked,
    field_name,
    open_text,
    unreadable_as,
)

_MAX_HTML_CHARS = 10_000_000
_MAX_PDF_BYTES = 200_000_000
_MAX_TITLE_CHARS = 200
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
# What programs put where a PDF's title should be.
_NO_TITLE = re.compile(r"untitled.*|microsoft \w+ - .*|.*\.\w{3,4}|\W*", re.IGNORECASE)

# It logs each flaw that it overcomes, which Python would otherwise print.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_plain_text(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    """A short first line above a blank one is the title."""
    text = _whole(file, MAX_ITEM_BYTES, TOO_LARGE).strip()
    first, *rest = re.split(r"\n\s*\n", text, maxsplit=1)
    titled = rest and "\n" not in first and len(first) <= _MAX_TITLE_CHARS
    yield _document(file, {"title": first, "text": rest[0]} if titled else {"text": text}, text)


def read_markdown(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    """Front matter gives fields, and an opening heading the title. The text lands as HTML, which `content` cleans."""
    from markdown_it import MarkdownIt

    text = _whole(file, MAX_ITEM_BYTES, TOO_LARGE)
    fields, body = _front_matter(text)
    markdown = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
    markdown.add_render_rule("softbreak", lambda *_: " ")
    tokens = markdown.parse(body)
    if tokens and tokens[0].type == "heading_open":
        heading = "".join(part.content for part in tokens[1].children or () if part.type != "html_inline")
        given = next((value for name, value in fields.items() if field_name(name) == "title"), None)
        if given in (None, heading):
            fields, tokens = fields if given else fields | {"title": heading}, tokens[3:]
    yield _document(file, fields | {"text": markdown.renderer.render(tokens, markdown.options, {})}, text)


def read_html(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    from tldr_assets.sources.readers.page import extract_fields

    if not (page := _whole(file, _MAX_HTML_CHARS, "is over the limit of 10 MB for a page").strip()):
        return
    if not re.search(r"<(html|body)\b", page, re.IGNORECASE):
        page = f"<html><body>{page}</body></html>"
    if not (fields := extract_fields(page)):
        raise InputError("has no article in it")
    yield _document(file, fields, page)


def read_pdf(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    """A PDF's own dates say when it was printed, not published, so they aren't used."""
    import pypdf

    pages, size = [], 0
    with file.open() as stream:
        if stream.seek(0, io.SEEK_END) > _MAX_PDF_BYTES:
            raise InputError("is over the limit of 200 MB for a PDF")
        try:
            pdf = pypdf.PdfReader(stream)
            about = pdf.metadata or pypdf.DocumentInformation()
            title, author = str(about.title or "").strip(), str(about.author or "")
            for page in pdf.pages:
                pages.append(page.extract_text().strip())
                if (size := size + len(pages[-1])) > MAX_ITEM_BYTES:
                    break
        except Exception as error:  # pypdf lets Python's own errors through on a damaged file
            raise unreadable_as("a PDF without a password", error) from error
    if size > MAX_ITEM_BYTES:
        raise InputError(TOO_LARGE)
    if not (text := "\n".join(pages).strip()):
        raise InputError("has no text; if it is a scan, run OCR on it first")
    first, _, rest = text.partition("\n")
    if _NO_TITLE.fullmatch(title):
        title = first if rest and len(first) <= _MAX_TITLE_CHARS else ""
    yield _document(file, {"title": title, "text": rest if first == title else text, "author": author}, "")


def _whole(file: InputFile, limit: int, too_large: str) -> str:
    with open_text(file, within=4 * limit) as stream:
        if len(text := stream.read(limit + 1)) > limit:
            raise InputError(too_large)
    if 10 * text.count("\0") > len(text):  # some other kind of file
        raise InputError(NOT_TEXT)
    return text


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        # An alias can stand for billions of values.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(found[1], yaml.BaseLoader)):
            raise InputError("has an alias (*name) in its front matter; write the value out")
        fields = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise InputError("has front matter that is not valid YAML; put quotes around text that has a colon") from None
    return (fields, text[found.end() :]) if isinstance(fields, dict) else ({}, text)


def _document(file: InputFile, fields: dict[str, Any], raw: str) -> Record | Refusal:
    """With no id or link, the title is its id, so that an edit is a revision and a renamed file is nothing new."""
    given = {field_name(name): value for name, value in fields.items() if value}
    if "title" in given and given.keys().isdisjoint({"id", "url", "link"}):
        fields = fields | {"id": given["title"]}
    return checked(file.origin, "", fields, raw)
