"""A fictional engineering space with some neglect in it, and a handbook whose edits are reviewed."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"
CHECKLIST = """## Before

- Tests are green.
- The [[Rollback plan]] is written.

## After

Tell support. Time off is in the [[HR:Leave policy]].
"""
MINUTES = "Held on {{today}}.\n\n## Decisions\n\n{{decisions}}\n\n## Actions\n\n{{actions}}\n"


def seed(api: Client) -> None:
    you, dana, lee = (api.acting_as(person).at("2026-02-23T10:00:00Z") for person in (YOU, DANA, LEE))
    you.create_space(key="ENG", name="Engineering")
    dana.create_space(key="HR", name="Handbook", review_required=True)
    you.create_page(space="ENG", title="Engineering home", body="Start with the [[Release checklist]].\n")
    lee.create_page(space="ENG", parent=1, title="Release checklist", body=CHECKLIST, labels=["how-to"])
    lee.append_to_page(page=2, heading="Before", text="- The changelog is up to date.", summary="We forgot it twice.")
    dana.create_comment(page=2, quote="Tell support.", body="In which channel?")
    lee.attach_file(page=2, file={"filename": "smoke-tests.txt", "text": "log in\npay by card\n"})
    dana.propose_edit(page=1, body="Start with the [[Release checklist]], then ask Lee.\n", summary="Name a contact")
    lee.at("2025-05-12T09:00:00Z").create_page(space="ENG", title="Old build server", body="Restart it on Mondays.\n")

    dana.create_page(space="HR", title="Leave policy", body="Everyone has 25 days a year.\n")
    dana.verify_page(page=4, days=365)
    you.create_template(name="Minutes", body=MINUTES, labels=["minutes"])
    values = {"decisions": "We release on Tuesdays.", "actions": f"- [ ] Write the rollback plan @{YOU} due 2026-03-06"}
    you.fill_template(template="Minutes", space="ENG", parent=1, title="Planning, 23 February", values=values)
    you.create_page(space="ENG", title="On-call guide", body="To be written.\n", draft=True)
