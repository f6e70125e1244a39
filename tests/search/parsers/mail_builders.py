"""Small mail messages and mailboxes."""

import re
from email.message import EmailMessage


def message(subject, body="Hello.", html=None, attachments=(), headers=None, **content):
    built = EmailMessage()
    usual = {"From": "Ann Lee <ann@example.org>", "To": "ben@example.org", "Date": "Tue, 05 Mar 2024 09:00:00 +0100"}
    for name, value in {"Subject": subject, **usual, **(headers or {})}.items():
        built[name] = value
    built.set_content(body, **content)
    if html:
        built.add_alternative(html, "html")
    for name, data in attachments:
        built.add_attachment(data, "application", "octet-stream", filename=name)
    return built


def mail(*arguments, **options):
    return message(*arguments, **options).as_bytes()


def mailbox(messages):
    escaped = (re.sub(rb"(?m)^(?=>*From )", b">", each) for each in messages)
    return b"".join(b"From ann@example.org Tue Mar  5 09:00:00 2024\n" + each + b"\n" for each in escaped)
