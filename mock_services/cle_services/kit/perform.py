"""Runs one operation: role, arguments, quirks, version, handler, reply."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from cle_services.kit.call import Call
from cle_services.kit.errors import Conflict, Invalid, describe_problems
from cle_services.kit.generic_quirks import enforce_field_quirks
from cle_services.kit.operation import EXPECTED_VERSION, Operation

# A value derived from good arguments can still break a limit ("Re: " and the longest subject). Any other
# validation error inside a handler is a bug in the app.
_LIMITS = {
    "string_too_long",
    "string_too_short",
    "too_long",
    "too_short",
    "greater_than",
    "greater_than_equal",
    "less_than",
    "less_than_equal",
}


def perform(call: Call, operation: Operation, arguments: Mapping[str, Any]) -> Any:
    call.require_role(operation.role, operation.name.replace("_", " "))
    parsed = operation.parse(arguments)
    enforce_field_quirks(call, operation, parsed.model_dump(mode="json", exclude_unset=True))

    given = {name: value for name, value in parsed if name in parsed.model_fields_set}
    for name, model in operation.record_parameters.items():
        if name in given:
            given[name] = call.get_visible(model, given[name])
    expected = given.pop(EXPECTED_VERSION, None)
    if operation.subject and expected not in (None, given[operation.subject].version):
        raise Conflict(
            f"The {operation.subject} is at version {given[operation.subject].version}, not {expected}.",
            fix="Read it again, see what has changed, and repeat the call with its present version.",
            code="version_conflict",
        )

    try:
        result = operation.handler(call, **given)
    except ValidationError as error:
        if all(problem["type"] in _LIMITS for problem in error.errors()):
            raise Invalid(
                describe_problems(error), fix="Change the call so that the result is within limits."
            ) from None
        raise
    return operation.reply_adapter.dump_python(result, mode="json", warnings="error")
