"""Stateful mock apps for agents to work in. Apps are written with `cle_services.kit` and served by a `World`."""

from cle_services.apps import bundled_app_names, load_app
from cle_services.explorer.reference import app_reference, list_apps
from cle_services.explorer.server import serve_samples
from cle_services.in_process import httpx_options, mount_for_requests
from cle_services.kit import App
from cle_services.serving.client import Client, Refused
from cle_services.world import World

__all__ = [
    "App",
    "Client",
    "Refused",
    "World",
    "app_reference",
    "bundled_app_names",
    "httpx_options",
    "list_apps",
    "load_app",
    "mount_for_requests",
    "serve_samples",
]
