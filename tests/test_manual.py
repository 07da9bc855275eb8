"""The manual names only what exists, and leaves out no option or command."""

import pkgutil
import re

from pytest_cle.cli import commands
from pytest_cle.options import OPTIONS
from support.project import REPOSITORY

PAGES = {page: page.read_text() for page in [REPOSITORY / "README.md", *REPOSITORY.glob("docs/**/*.md")]}
EVERYTHING = "\n".join(PAGES.values())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page, text in PAGES.items():
        prose = re.sub(r"```.*?```|`[^`\n]*`(?!\])", "", text, flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_options_in_the_manual_are_the_plugins():
    assert set(re.findall(r"--cle-[a-z-]*[a-z]", EVERYTHING)) == {"--cle-harness", *(option.flag for option in OPTIONS)}


def test_the_commands_in_the_manual_are_the_programs():
    named = set(re.findall(r"(?:`|^)cle ([a-z]+)", EVERYTHING, re.MULTILINE))
    assert named == {module.name for module in pkgutil.iter_modules(commands.__path__)}
