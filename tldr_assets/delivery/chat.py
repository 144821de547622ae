"""An edition as a chat message, in Slack's markup."""

import re
from collections.abc import Iterator
from html import escape

from tldr_assets.briefing.report.document import Entry, Report
from tldr_assets.delivery import message, wording
from tldr_assets.delivery.links import web_link

# Slack splits a longer message.
_MOST_CHARACTERS = 4000
# The markup can't be escaped, so its marks give way to look-alikes.
_LOOK_ALIKES = str.maketrans(
    {"*": "\N{ASTERISK OPERATOR}", "`": "\N{MODIFIER LETTER GRAVE ACCENT}", "~": "\N{TILDE OPERATOR}"}
)
_ITALICS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
# Other chat programs act on a bare @channel, and on Markdown's links.
_MENTION_OR_LINK = re.compile(r"@|\](?=\()")


def render_chat(report: Report) -> str:
    for shorter in message.ever_shorter(report):
        if len(text := "\n".join(_lines(shorter))) <= _MOST_CHARACTERS:
            break
    return text


def _text(text: str) -> str:
    text = _ITALICS.sub("\N{FULLWIDTH LOW LINE}", " ".join(text.split()).translate(_LOOK_ALIKES))
    return escape(_MENTION_OR_LINK.sub("\\g<0>\N{WORD JOINER}", text), quote=False)


def _lines(report: Report) -> Iterator[str]:
    yield f"*Daily report for {_text(report.reader)}*"
    yield f"{wording.period(report)} · {wording.funnel(report.funnel)}"
    if notice := wording.notice(report):
        yield f"*{'Warning: ' if notice.warning else ''}{notice.title}.* {notice.text}"
        yield from (f"• {_text(line)}" for line in notice.lines)
    sentences = {point.story_id: point.sentence for point in report.bottom_line}
    for section in report.sections:
        if entries := (*section.entries, *section.headlines):
            yield f"\n*{_text(section.request)}*"
        for entry in entries:
            sentence = sentences.get(entry.story_id, "")
            line = entry.headline if entry.titled else sentence or entry.headline
            yield f"• {wording.marks(entry)}: {_text(line)} ({_outlet(entry)})"
            if entry.titled and sentence not in ("", entry.headline):
                yield f"> {_text(sentence)}"
            yield from (f"_{label}:_ {_text(note)}" for label, note in wording.edit_notes(entry))
    if left_out := message.left_out(report):
        yield f"\n{left_out}"


def _outlet(entry: Entry) -> str:
    name, link = _text(entry.outlets[0].name), web_link(entry.outlets[0].url)
    return f"<{escape(link)}|{name}>" if link else name
