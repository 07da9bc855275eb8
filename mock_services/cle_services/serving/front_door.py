"""From an HTTP request to a reply, with no web framework, so that it also serves clients in the same process."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from cle_services.kit.errors import Refusal
from cle_services.kit.request_log import LogEntry
from cle_services.serving.authoring import AGENT, DEFAULT_AUTHOR, Tokens, actor_of
from cle_services.serving.dispatcher import Caller, Dispatcher, Reply
from cle_services.serving.routing import route


@dataclass(frozen=True)
class FrontDoor:
    dispatcher: Dispatcher
    tokens: Tokens

    def admit(self, method: str, target: str, headers: Mapping[str, str], via: str) -> Caller | Reply:
        """Who is calling, or the reply that turns them away. It needs no body, so a stranger's is never read."""
        headers = {name.lower(): value for name, value in headers.items()}
        try:
            is_author = self.tokens.is_author(headers)
        except Refusal as refusal:
            return Reply(refusal.status, refusal.body(), refusal.headers)
        try:
            return Caller(actor_of(headers, is_author), is_author, via, headers)
        except Refusal as refusal:
            caller = Caller(DEFAULT_AUTHOR if is_author else AGENT, is_author, via, headers)
            return self.dispatcher.refuse(caller, LogEntry(None, method, target), refusal)

    def answer(self, caller: Caller, method: str, target: str, body: bytes) -> Reply:
        try:
            return route(self.dispatcher, caller, method, target, body)
        except Exception:
            return self.dispatcher.record_fault()


def as_http(reply: Reply) -> tuple[int, dict[str, str], bytes]:
    body = json.dumps(reply.body, ensure_ascii=False, separators=(",", ":")).encode()
    return reply.status, {"Content-Type": "application/json", **reply.headers}, body
