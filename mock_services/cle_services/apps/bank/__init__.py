# Importing these modules adds their operations to the app.
from cle_services.apps.bank import (  # noqa: F401
    accounts,
    cards,
    cheques,
    clearing,
    direct_debits,
    payees,
    payment_runs,
    payments,
    reports,
    standing_orders,
    treasury,
)
from cle_services.apps.bank.records import app

__all__ = ["app"]
