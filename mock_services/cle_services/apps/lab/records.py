"""Methods, and the chain from job to sample, analysis and run. Other records are declared beside their operations."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Code,
    Day,
    Email,
    Line,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    PositiveQuantity,
    Quantity,
    Record,
    Ref,
    Shape,
    Timestamp,
)

app = App("lab", "Laboratory records: samples, custody, runs, QC, calibration, reagents, review and certificates.")

Days = Annotated[int, Field(ge=1, le=3650)]
Celsius = Annotated[Quantity, Field(ge=-273, le=1000)]
MethodCode = Annotated[str, Ref("methods"), Field(description="The method's code.")]
RunNumber = Annotated[str, Ref("runs")]
SampleNumber = Annotated[str, Ref("samples")]
Verdict = Literal["pass", "fail", "indeterminate"]
Qualifier = Literal["holding_time", "received_warm", "uncalibrated"]


@app.resource("methods", key="code", moves={"active": ["retired"]})
class Method(Record):
    """A procedure that measures one analyte on one kind of instrument."""

    code: Code
    analyte: Name
    unit: Name
    instrument_kind: Name
    loq: NonNegativeQuantity = Field(default=ZERO, description="The limit of quantitation.")
    upper_limit: PositiveQuantity | None = Field(default=None, description="A higher reading needs a dilution.")
    decimals: Annotated[int, Field(ge=0, le=6)] = Field(default=2, description="The places that results are given to.")
    holding_hours: Annotated[int, Field(ge=1, le=100_000)] | None = Field(default=None, description="From collection.")
    max_receipt_c: Celsius | None = Field(default=None, description="A warmer sample's results are qualified.")
    turnaround_days: Days = 5
    price: NonNegativeMoney = ZERO
    status: Literal["active", "retired"] = "active"


@app.resource("clients", key="code")
class Client(Record):
    """A customer or department that sends samples."""

    code: Code
    name: Name
    email: Email | None = None


@app.resource("jobs", key="number", moves={"open": ["reported", "cancelled"], "reported": ["open"]})
class Job(Record):
    """A client's submission of samples, with a number such as JOB-3. It is reported on one certificate."""

    number: str
    client: Annotated[str, Ref("clients")]
    reference: Line
    status: Literal["open", "reported", "cancelled"] = "open"
    status_reason: Line | None = None

    def analyses(self, call: Call) -> list["Analysis"]:
        """Those that count: neither cancelled nor invalidated."""
        return [one for one in call.find(Analysis, job=self.number) if one.status not in ("cancelled", "invalidated")]


@app.resource(
    "samples", key="number", moves={"expected": ["received", "rejected"], "received": ["rejected", "disposed"]}
)
class Sample(Record):
    """A sample has a number such as S-12. Once received, it is either in a storage unit or with a custodian."""

    number: str
    job: Annotated[str, Ref("jobs")]
    parent: Annotated[str | None, Ref("samples")] = None
    description: Line
    matrix: Name
    collected_at: Timestamp
    specification: Annotated[str | None, Ref("specifications")] = None
    status: Literal["expected", "received", "rejected", "disposed"] = "expected"
    status_reason: Line | None = None
    received_at: Timestamp | None = None
    received_c: Celsius | None = None
    amount: NonNegativeQuantity | None = None
    amount_unit: Name | None = None
    storage_unit: Annotated[str | None, Ref("storage_units")] = None
    custodian: Email | None = None

    def after_save(self, call: Call, old: Self | None) -> None:
        if old is None or old.whereabouts != self.whereabouts:
            source = old.whereabouts if old else self.parent
            call.save(CustodyEvent(sample=self.number, source=source, destination=self.whereabouts))

    @property
    def whereabouts(self) -> str:
        return self.storage_unit or self.custodian or self.status


@app.resource("custody_events", parent="sample")
class CustodyEvent(Record):
    """The chain of custody: who moved a sample, when, from where and to where. It cannot be changed."""

    sample: SampleNumber
    source: str | None
    destination: str


class Result(Shape):
    reading: Quantity
    dilution: PositiveQuantity = Decimal(1)
    value: Quantity | None = Field(description="Null if below the limit of quantitation.")
    reported: str
    verdict: Verdict | None = Field(description="Null if the sample's specification sets no limit.")
    qualifiers: list[Qualifier]
    entered_by: str
    entered_at: Timestamp
    change_reason: Line | None


@app.resource(
    "analyses",
    key="number",
    moves={
        "pending": ["in_run", "cancelled"],
        "in_run": ["pending", "approved"],
        "approved": ["invalidated"],
    },
)
class Analysis(Record):
    """One method on one sample, with a number such as A-40. A result that is replaced stays in earlier_results."""

    number: str
    job: Annotated[str, Ref("jobs")]
    sample: SampleNumber
    method: MethodCode
    retest_of: Annotated[str | None, Ref("analyses")] = None
    due_on: Day | None = None
    status: Literal["pending", "in_run", "approved", "invalidated", "cancelled"] = "pending"
    status_reason: Line | None = None
    run: Annotated[str | None, Ref("runs")] = None
    result: Result | None = None
    earlier_results: list[Result] = []

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and old.result and old.result != self.result:
            self.earlier_results = [*old.earlier_results, old.result]


class Curve(Shape):
    slope: Quantity
    intercept: Quantity
    r_squared: Quantity
    highest_standard: Quantity


@app.resource("runs", key="number", moves={"open": ["completed", "rejected"], "completed": ["approved", "rejected"]})
class Run(Record):
    """A batch of analyses that share a method, an instrument and QC, with a number such as RUN-6."""

    number: str
    method: MethodCode
    instrument: Annotated[str, Ref("instruments")]
    reagents: list[str] = []
    curve: Curve | None = None
    analysts: list[str] = Field(description="Everyone who worked on it. None of them may approve it.")
    status: Literal["open", "completed", "approved", "rejected"] = "open"
    status_reason: Line | None = None
    reviewed_by: str | None = None

    def analyses(self, call: Call) -> list[Analysis]:
        return call.find(Analysis, run=self.number)
