"""List the mock apps, show one's operations and tables, or serve them with sample data."""

import argparse
import json

from cle_services import app_reference, list_apps, load_app, serve_samples
from pytest_cle.errors import SetupError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("show", help="an app's operations, tables and quirks").add_argument("name")
    serve = actions.add_parser("serve", help="serve apps with sample data and browsable docs, until Ctrl-C")
    serve.add_argument("names", nargs="*", metavar="NAME", help="the apps (all)")
    serve.add_argument("--port", type=int, default=8000, help="a port on loopback; 0 picks a free one (8000)")


def run(arguments: argparse.Namespace) -> None:
    try:
        if arguments.action == "show":
            print(app_reference(load_app(arguments.name)))
        elif arguments.action == "serve":
            serve_samples(arguments.names, arguments.port)
        elif arguments.json:
            print(json.dumps(list_apps(), indent=1))
        else:
            _print_list()
    except LookupError as error:
        raise SetupError(error.args[0]) from None
    except (OSError, OverflowError) as error:
        if arguments.action != "serve":
            raise
        raise SetupError(f"cannot listen on port {arguments.port}: {error}. Choose another with --port.") from None


def _print_list() -> None:
    apps = list_apps()
    for app in apps:
        print(f"{app['name']:<12} {app['operations']:>4}  {app['summary']}")
    print(f"{len(apps)} apps, {sum(app['operations'] for app in apps):,} operations")
