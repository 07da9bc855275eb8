"""Build the image of the docker sandbox, with the ladders' programs and packages and a harness."""

import argparse
import io
import re
from typing import Any

from cle_reviewer.inside.readers import REQUIREMENTS
from pytest_cle.errors import SetupError
from pytest_cle.harnesses.packages import PACKAGES
from pytest_cle.ladder.finding import named_ladders
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.sandboxes.docker.image import dockerfile, pinned
from pytest_cle.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build = parser.add_subparsers(required=True).add_parser("build", help=__doc__)
    add = build.add_argument
    add("ladders", metavar="LADDER", nargs="*", help="a path or a bundled id (all bundled ladders)")
    add("--harness", "--cle-harness", choices=PACKAGES, action="append", default=[], help="install it too; repeatable")
    add("--base", default="debian:bookworm-slim", help="an image with apt and Python 3.11 or later (%(default)s)")
    add("--tag", default=Settings.model_fields["image"].default, help="the new image's name (%(default)s)")
    add("--network", help="the network of the build steps, such as host")
    add("--print", action="store_true", help="print the Dockerfile instead")


def run(arguments: argparse.Namespace) -> None:
    if not re.fullmatch(r"\w[\w./:@-]*", arguments.base):
        raise SetupError(f"--base takes the name of an image, not {arguments.base!r}.")
    ladders = [load_ladder(folder) for folder in named_ladders(arguments.ladders)]
    harnesses = {name: PACKAGES[name] for name in arguments.harness}
    recipe = dockerfile(arguments.base, ladders, pinned(REQUIREMENTS), harnesses)
    if arguments.print:
        print(recipe, end="")
    else:
        _build(recipe, arguments.tag, arguments.network)
        named = "" if arguments.tag == Settings.model_fields["image"].default else f" --cle-image {arguments.tag}"
        print(f"built {arguments.tag}; use it with --cle-sandbox docker{named}")


def _build(recipe: str, tag: str, network: str | None) -> None:
    from pytest_cle.sandboxes.docker.engine import ENGINE_ERRORS, connect

    options: dict[str, Any] = {"tag": tag, "network_mode": network, "forcerm": True, "decode": True}
    try:
        for event in connect().api.build(fileobj=io.BytesIO(recipe.encode()), **options):
            print(event.get("stream", ""), end="", flush=True)
            if "error" in event:
                raise SetupError(f"the build failed: {event['error']}\nSee the output above, or try another --base.")
    except ENGINE_ERRORS as error:
        raise SetupError(f"the Docker engine failed: {error}") from None
