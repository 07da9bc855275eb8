"""The CRM's data, and the rules that hold whichever operation changes it."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import (
    App,
    Call,
    Conflict,
    Day,
    Email,
    Invalid,
    Line,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    Record,
    Ref,
    Text,
    Timestamp,
)

app = App("crm", "A sales CRM: leads, accounts, contacts, deals, quotes, activities, campaigns and forecasts.")

Percent = Annotated[NonNegativeQuantity, Field(le=100)]
Country = Annotated[str, Field(pattern=r"^[A-Z]{2}$", examples=["US"])]
Source = Literal["web", "event", "referral", "partner", "outbound", "other"]
Consent = Literal["unknown", "opted_in", "opted_out"]
LossReason = Literal["price", "competitor", "no_budget", "no_decision", "poor_fit", "other"]
FiscalQuarter = Annotated[str, Field(pattern=r"^(19|20|21)[0-9]{2}-Q[1-4]$", examples=["2026-Q1"])]

ERASED = "@erased.invalid"

AccountId = Annotated[int, Ref("accounts")]
MaybeCampaign = Annotated[str | None, Ref("campaigns")]


@app.resource("territories", key="name")
class Territory(Record):
    """A group of countries whose leads its reps share. A country lies in one territory at most."""

    name: Name
    countries: Annotated[list[Country], Field(min_length=1, max_length=250)]
    reps: Annotated[list[Email], Field(min_length=1, max_length=50)]

    def before_save(self, call: Call, old: Self | None) -> None:
        for other in call.find(Territory):
            if other.id != self.id and (shared := set(other.countries) & set(self.countries)):
                raise Conflict(f"{min(shared)} lies in {other.name} already.", fix="Take it out of there first.")


@app.resource("campaigns", key="name", moves={"active": ["completed"]})
class Campaign(Record):
    """A marketing effort, credited with the leads and deals that name it."""

    name: Name
    channel: Literal["email", "event", "webinar", "advertising"]
    cost: NonNegativeMoney = Decimal(0)
    status: Literal["active", "completed"] = "active"


@app.resource("accounts", indexes=["domain", "owner"])
class Account(Record):
    """A company that we sell to. No two share a web domain. Winning a deal makes a prospect a customer."""

    name: Name
    domain: Annotated[str, Field(max_length=253, pattern=r"^[a-z0-9-]+(\.[a-z0-9-]+)+$")] | None = None
    type: Literal["prospect", "customer", "partner", "former_customer"] = "prospect"
    industry: Name | None = None
    country: Country | None = None
    parent: Annotated[int | None, Ref("accounts")] = Field(default=None, description="The parent company's id.")
    owner: str = ""

    def before_save(self, call: Call, old: Self | None) -> None:
        self.owner = self.owner or call.actor
        if self.domain and (twin := call.first(Account, domain=self.domain)) and twin.id != self.id:
            raise Conflict(f"Account {twin.id} has the domain {self.domain}.", fix="Use it.", code="already_exists")
        ancestor = self.parent
        while ancestor:
            if ancestor == self.id:
                raise Conflict(f"{self.name} would be its own parent.", fix="Choose a parent that is not under it.")
            ancestor = call.get(Account, ancestor).parent


@app.resource("contacts", unique=["email"])
class Contact(Record):
    """A person at an account. No two share an address. Marketing consent changes through record_consent."""

    account: AccountId
    name: Name
    email: Email
    title: Name | None = None
    phone: Name | None = None
    consent: Consent = "unknown"
    consent_evidence: Line | None = None
    erased: bool = False

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and old.erased and self.model_dump(exclude={"account"}) != old.model_dump(exclude={"account"}):
            raise Conflict(f"Contact {self.id} was erased.", fix="Create a new contact if the person comes back.")


@app.resource("stages", key="name", unique=["position"])
class Stage(Record):
    """A step of the sales pipeline, with the chance in percent that a deal at this step is won."""

    name: Name
    position: Annotated[int, Field(ge=1, le=100)]
    probability: Annotated[int, Field(ge=0, le=100)]


@app.resource("deals", indexes=["owner", "close_date"], moves={"open": ["won", "lost"], "lost": ["open"]})
class Deal(Record):
    """A sales opportunity. It starts at the first stage. A won or lost deal is read-only."""

    account: AccountId
    name: Line
    amount: NonNegativeMoney = Decimal(0)
    close_date: Day = Field(description="When it is expected to close, or when it did.")
    stage: Annotated[str | None, Ref("stages")] = None
    status: Literal["open", "won", "lost"] = "open"
    forecast_category: Literal["omitted", "pipeline", "best_case", "commit"] = "pipeline"
    term_months: Annotated[int, Field(ge=1, le=120)] | None = Field(default=None, description="For a subscription.")
    next_step: Line | None = None
    owner: Email | None = Field(default=None, description="By default the account's owner.")
    campaign: MaybeCampaign = None
    renewal_of: Annotated[int | None, Ref("deals")] = None
    loss_reason: LossReason | None = None
    competitor: Name | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        self.owner = self.owner or call.get(Account, self.account).owner
        if self.stage is None:
            if not (stages := pipeline(call)):
                raise Conflict("The pipeline has no stages.", fix="Have an admin call create_stage.")
            self.stage = stages[0].name
        # Merging accounts moves closed deals too.
        if old and old.status == self.status and dict(self, account=old.account) != dict(old):
            call.require_status(self, "open", to="change it")

    def after_save(self, call: Call, old: Self | None) -> None:
        for field in ("stage", "status", "amount", "close_date", "owner"):
            if old and getattr(old, field) != getattr(self, field):
                before, after = str(getattr(old, field)), str(getattr(self, field))
                call.save(DealChange(deal=self.id, field=field, old=before, new=after))


@app.resource("deal_changes", parent="deal")
class DealChange(Record):
    """The history of a deal's stage, status, amount, close date and owner."""

    deal: Annotated[int, Ref("deals", cascade=True)]
    field: str
    old: str
    new: str


@app.resource("stakeholders", parent="deal", unique=["deal", "contact"])
class Stakeholder(Record):
    """The part that a contact of the deal's account plays in the purchase."""

    deal: Annotated[int, Ref("deals", cascade=True)]
    contact: Annotated[int, Ref("contacts", cascade=True)]
    role: Literal["decision_maker", "champion", "evaluator", "procurement", "blocker"]

    def before_save(self, call: Call, old: Self | None) -> None:
        account = call.get(Deal, self.deal).account
        if call.get(Contact, self.contact).account != account:
            raise Invalid("The contact works for another account.", fix=f"Choose a contact of account {account}.")


@app.resource(
    "leads",
    unique=["email"],
    indexes=["owner"],
    moves={
        "new": ["contacted", "qualified", "disqualified"],
        "contacted": ["qualified", "disqualified"],
        "qualified": ["converted", "disqualified"],
        "disqualified": ["new"],
    },
)
class Lead(Record):
    """A person who might buy. No two share an address. A converted lead is read-only."""

    name: Name
    email: Email
    company: Name
    title: Name | None = None
    country: Country | None = None
    source: Source = "other"
    campaign: MaybeCampaign = None
    owner: Email | None = None
    status: Literal["new", "contacted", "qualified", "disqualified", "converted"] = "new"
    status_reason: Line | None = None
    contact: Annotated[int | None, Ref("contacts")] = None
    deal: Annotated[int | None, Ref("deals")] = None

    def before_save(self, call: Call, old: Self | None) -> None:
        # Merging or erasing its contact still reaches a converted lead.
        if old and old.status == "converted" and self.contact == old.contact and not self.email.endswith(ERASED):
            raise Conflict(f"Lead {self.id} was converted and is read-only.", fix=f"Edit contact {self.contact}.")


@app.resource("activities", indexes=["occurred_at"])
class Activity(Record):
    """A call, email, meeting or note about a lead, or about an account and perhaps its contact or deal."""

    kind: Literal["call", "email", "meeting", "note"]
    subject: Line
    notes: Text = ""
    occurred_at: Timestamp
    lead: Annotated[int | None, Ref("leads", cascade=True)] = None
    account: Annotated[int | None, Ref("accounts", cascade=True)] = None
    contact: Annotated[int | None, Ref("contacts")] = None
    deal: Annotated[int | None, Ref("deals")] = None


@app.resource("tasks", indexes=["owner"], moves={"open": ["done"]})
class Task(Record):
    """A follow-up that someone owes, perhaps on a lead or a deal."""

    subject: Line
    due_date: Day
    owner: Email | None = Field(default=None, description="By default the caller.")
    lead: Annotated[int | None, Ref("leads", cascade=True)] = None
    deal: Annotated[int | None, Ref("deals", cascade=True)] = None
    status: Literal["open", "done"] = "open"
    outcome: Line | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        self.owner = self.owner or call.actor


@app.resource("members", parent="campaign", unique=["campaign", "contact"], moves={"enrolled": ["responded"]})
class Member(Record):
    """A contact whom a campaign addresses."""

    campaign: Annotated[str, Ref("campaigns")]
    contact: Annotated[int, Ref("contacts", cascade=True)]
    status: Literal["enrolled", "responded"] = "enrolled"


@app.resource("quotas", unique=["quarter", "owner"])
class Quota(Record):
    """What a rep is to win in a calendar quarter."""

    quarter: FiscalQuarter
    owner: Email
    amount: NonNegativeMoney


def pipeline(call: Call) -> list[Stage]:
    return sorted(call.find(Stage), key=lambda stage: stage.position)
