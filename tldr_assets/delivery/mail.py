"""An edition as an email."""

from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP

from tldr_assets.briefing.report.document import Report
from tldr_assets.briefing.report.edition import Edition
from tldr_assets.delivery import message
from tldr_assets.delivery.page import template
from tldr_assets.delivery.plain import render_plain

# Gmail clips a message at 102 KB. This leaves room for the headers that servers add.
_MOST_BYTES = 95_000


def compose_mail(edition: Edition, sender: Address, recipient: Address) -> EmailMessage:
    """The same edition always has the same Message-ID, by which mailboxes tell a repeat."""
    subject = message.subject(edition.report)
    for report in message.ever_shorter(edition.report):
        mail = EmailMessage(SMTP.clone(cte_type="7bit"))
        # The library would decode a headline that looks like an encoded word, line breaks and all.
        mail["Subject"] = subject.replace("=?", "=\N{WORD JOINER}?")
        mail["From"], mail["To"], mail["Date"] = sender, recipient, edition.made_at
        mail["Message-ID"] = f"<{edition.uid}@{sender.domain}>"
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(render_plain(report))
        page = template("mail.html").render(report=report, subject=subject)
        mail.add_alternative(page, subtype="html")
        if len(mail.as_bytes()) <= _MOST_BYTES:
            break
    return mail


def render_body(report: Report) -> str:
    """HTML that needs no stylesheet, and has no link to a file."""
    return template("mail_body.html").render(report=report)
