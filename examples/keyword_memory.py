"""A memory for the builtin agent: it keeps every message, and recalls the five that share most words with a new one."""

import json
import re

from pytest_cle import Memory


class KeywordMemory(Memory):
    def __init__(self, folder, state_id):
        self.file = folder / "messages.json"
        self.messages = json.loads(self.file.read_text()) if self.file.exists() else []

    def recall(self, message):
        words = set(re.findall(r"\w+", message.lower()))
        best = sorted(self.messages, key=lambda old: len(words.intersection(re.findall(r"\w+", old.lower()))))[-5:]
        return "\n\n".join(["Earlier messages, oldest first:", *(old for old in self.messages if old in best)])

    def observe(self, message, reply):
        self.file.write_text(json.dumps([*self.messages, message]))
