"""A contract's text, with its placeholders filled in, and its revisions."""

import hashlib
import re

from cle_services.apps.contracts.records import Contract, Counterparty, Revision, sections_of
from cle_services.kit import Call

_PLACEHOLDER = re.compile(r"\{\{([\w ]+)\}\}")
_SCHEDULE = ("counterparty", "amends", "value", "effective_date", "term_months", "renewal_months", "notice_days")


def render(call: Call, contract: Contract) -> str:
    """The key terms are part of the text, so that a signature covers them even if no section names them."""
    values = contract.model_dump(mode="json") | {"counterparty": call.get(Counterparty, contract.counterparty).name}
    terms = {name: str(values[name]) for name in _SCHEDULE if values[name] is not None}
    known = contract.fields | terms
    parts = [f"{contract.title} ({contract.number})", "\n".join(f"{name}: {value}" for name, value in terms.items())]
    for place, section in enumerate(sections_of(call, contract), 1):
        text = _PLACEHOLDER.sub(lambda found: known.get(found[1].strip(), found[0]), section.text)
        parts.append(f"{place}. {section.heading}\n{text}")
    return "\n\n".join(parts) + "\n"


def blanks_in(text: str) -> list[str]:
    return sorted({name.strip() for name in _PLACEHOLDER.findall(text)})


def latest_revision(call: Call, contract: Contract) -> Revision:
    """Any contract that has left draft by way of review has one."""
    return call.find(Revision, contract=contract.number)[-1]


def take_revision(call: Call, contract: Contract, note: str) -> Revision:
    text, earlier = render(call, contract), call.find(Revision, contract=contract.number)
    if earlier and earlier[-1].text == text:
        return earlier[-1]
    digest = hashlib.sha256(text.encode()).hexdigest()
    return call.save(Revision(contract=contract.number, number=len(earlier) + 1, note=note, text=text, sha256=digest))
