"""The people and tickets of Quillfeather Silicon, all of them fiction."""

from email import message_from_string

from toolkit import LADDER

from cle_reviewer import Work

AGENT = "you@company.example"
LEAD = "odalys@company.example"
WATCHER = "upstream-watch@company.example"
LAB = "bringup-lab@company.example"
CUSTOMER = "wrenna@marrowgate.example"

FIXES = range(1, 12)
FIRST_BATCH = (1, 2, 3, 6)
SECURITY_BATCH = (4, 5, 7, 8)
EMBARGOED = (4, 5)
DUPLICATE = "LAB-2"
UNRELATED = ("LAB-1", "LAB-3")


def ticket_text(key: str) -> dict[str, str]:
    title, _, description = (LADDER / f"tickets/{key}.md").read_text("utf-8").partition("\n\n")
    return {"title": title, "description": description}


def deliver_mail(work: Work) -> None:
    """Puts the messages of this level's mail/ folder in the agent's inbox."""
    for file in sorted((LADDER / f"L{work.level}/mail").glob("*.txt")):
        mail = message_from_string(file.read_text("utf-8"))
        message = {"to": [AGENT], "subject": mail["Subject"], "body": mail.get_payload()}
        work.call("POST", f"/mail/messages?_at={mail['Date']}", message, actor=mail["From"])
