"""The tested versions of the harness programs, and where they are in our Docker image."""

from pathlib import Path

from pytest_cle.sandboxes.docker.image import harness_in_image
from pytest_cle.settings import Settings

PACKAGES = {
    "codex": "npm:@openai/codex@0.177.3",
    "claude-code": "npm:@anthropic-ai/claude-code@2.1.358",
    "hermes": "pip:hermes-agent[mcp,anthropic]==0.19.0",
    "openclaw": "npm:openclaw@2026.9.6",
}


def package_of(harness: str) -> str:
    return PACKAGES[harness].partition(":")[2]


def from_image(settings: Settings, program: str) -> Path | None:
    """In Docker a harness is the image's, unless the user names a build on this machine."""
    if settings.sandbox != "docker" or "program" in settings.harness_option:
        return None
    return harness_in_image(settings.harness) / "bin" / program
