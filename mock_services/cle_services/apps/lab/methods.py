"""What the laboratory offers, to which limits, and who is trained for it."""

from decimal import Decimal
from typing import Annotated, Self

from cle_services.apps.lab.records import Analysis, Client, Method, MethodCode, Verdict, app
from cle_services.kit import Call, Code, Conflict, Day, Email, Forbidden, Invalid, Name, Quantity, Record, Ref


@app.resource("specifications", key="code")
class Specification(Record):
    """A set of limits that samples are judged against, such as a product's release specification."""

    code: Code
    name: Name


@app.resource("limits", parent="specification", unique=["specification", "method"])
class SpecificationLimit(Record):
    """The least and the most that pass, in the method's unit. A change does not rejudge results already entered."""

    specification: Annotated[str, Ref("specifications")]
    method: MethodCode
    low: Quantity | None = None
    high: Quantity | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        bounds = [bound for bound in (self.low, self.high) if bound is not None]
        if not bounds or bounds != sorted(bounds):
            raise Invalid("This is no range.", fix="Give low, high, or both in that order.")

    def judge(self, value: Decimal | None, loq: Decimal) -> Verdict:
        if value is not None:
            outside = (self.low is not None and value < self.low) or (self.high is not None and value > self.high)
            return "fail" if outside else "pass"
        # All that is known is that the value lies below the limit of quantitation.
        if self.low is not None and self.low >= loq:
            return "fail"
        return "indeterminate" if self.low or (self.high is not None and self.high < loq) else "pass"


@app.resource("qualifications", unique=["analyst", "method"])
class Qualification(Record):
    """An analyst's training in a method. Without a current one, nobody works on that method's runs."""

    analyst: Email
    method: MethodCode
    expires_on: Day


_TERMS = ("loq", "upper_limit", "decimals", "holding_hours", "max_receipt_c", "turnaround_days", "price")

app.offer(Client).list(search=["code", "name"]).create("code", "name", "email").update("name", "email")
app.offer(Method).list(filters=["status", "instrument_kind"], search=["code", "analyte"]).create(
    "code", "analyte", "unit", "instrument_kind", *_TERMS, role="admin"
).update(*_TERMS, role="admin")
app.offer(Specification).list(search=["code", "name"]).create("code", "name", role="admin")
app.offer(SpecificationLimit).list().create("method", "low", "high", role="admin").update("low", "high", role="admin")
app.offer(Qualification).list(filters=["analyst", "method", "expires_on"])


@app.operation("POST /methods/{method}/retire", role="admin")
def retire_method(call: Call, method: Method) -> Method:
    """Withdraw a method that has no unfinished analyses, so that it can no longer be requested."""
    for status in ("pending", "in_run"):
        if waiting := call.first(Analysis, method=method.code, status=status):
            raise Conflict(f"{waiting.number} still needs {method.code}.", fix="Finish or cancel it first.")
    return call.move(method, "retired")


@app.operation("POST /methods/{method}/qualifications", role="admin")
def qualify_analyst(call: Call, method: Method, analyst: Email, expires_on: Day) -> Qualification:
    """Authorise an analyst for a method until a day. Repeat it to renew, or with a past day to withdraw."""
    held = call.first(Qualification, analyst=analyst, method=method.code)
    held = held or Qualification(analyst=analyst, method=method.code, expires_on=expires_on)
    return call.save(held, expires_on=expires_on)


def require_qualified(call: Call, method: str) -> None:
    held = call.first(Qualification, analyst=call.actor, method=method)
    if held is None or held.expires_on < call.now.date():
        raise Forbidden(f"You have no current qualification in {method}.", fix="Ask an analyst who has, or an admin.")
