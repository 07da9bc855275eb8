"""Numbers as people write them."""

import math
import re
import unicodedata
from decimal import Decimal
from numbers import Real

from cle_reviewer.inside.answers.fields import Ambiguous, habits_of, refuse

_CURRENCIES = "USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|NZD|HKD|SGD|INR|SEK|NOK|DKK|PLN|BRL|MXN"
_MONEY = re.compile(rf"^({_CURRENCIES})|({_CURRENCIES}|元)$|(US|HK|[ACR])?\$|[€£¥₹]")
_POINT_MONEY = re.compile(r"(?<!R)\$|[£¥₹元]")
# In threes, or as in India.
_WHOLE = r"(?:\d*|[1-9]\d{{0,2}}(?:[{0} ']\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}})"
_FORMS = {
    mark: re.compile(rf"({_WHOLE.format(re.escape(other))})(?:{re.escape(mark)}(\d*))?([eE][-+]?\d{{1,3}})?")
    for mark, other in (".,", ",.")
}
_SIGNS = str.maketrans("−–’", "--'")


def number(value: object, decimal: str | None = None) -> float:
    if isinstance(value, Real | Decimal) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    options = readings(value) if isinstance(value, str) else {}
    if not options:
        refuse(value, "is not a number", "a number")
    if len(set(options.values())) == 1:
        return next(iter(options.values()))
    mark = decimal or habits_of(value).decimal
    # A lone point is how programs write decimals, so it takes evidence to doubt it. A lone comma has no such rule.
    if mark is None and ("." in str(value) or _POINT_MONEY.search(str(value))):
        mark = "."
    if mark not in options:
        either = f"{options['.']:g} with a decimal point, or {options[',']:g} with a decimal comma"
        problem = f"is ambiguous: it is {either}. Use a decimal point, and no mark for thousands"
        refuse(value, problem, "an unambiguous number", Ambiguous)
    return options[mark]


def readings(text: str) -> dict[str, float]:
    """The value under each decimal mark that makes sense of the text."""
    if len(text) > 100:
        return {}
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip().lstrip("'")
    text = _MONEY.sub("", text, count=1).strip()
    signed = re.fullmatch(r"\((.*)\)|-(.*)|(.*)-", text)
    text = (signed[signed.lastindex or 0] if signed else text.removeprefix("+")).strip()
    percent, text = text.endswith("%"), text.removesuffix("%").strip()
    found = {}
    for mark, form in _FORMS.items():
        if (match := form.fullmatch(text)) and (match[1] or match[2]):
            whole = re.sub(r"\D", "", match[1])
            exact = Decimal(f"{whole or 0}.{match[2] or 0}{match[3] or ''}").scaleb(-2 if percent else 0)
            found[mark] = float(-exact if signed else exact)
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


def evidence(text: str) -> str | None:
    """The decimal mark, if this text can have only one."""
    options = readings(text) if "." in text or "," in text else {}
    return next(iter(options)) if len(options) == 1 else None
