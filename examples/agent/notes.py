"""The agent's memory: in PostgreSQL if NOTES_DATABASE is set, and otherwise in a file."""

import json
import os
from pathlib import Path


class FileNotes:
    def __init__(self, folder):
        self.file = Path(folder, "notes.json")

    def read(self):
        return json.loads(self.file.read_text()) if self.file.exists() else []

    def add(self, note):
        self.file.write_text(json.dumps([*self.read(), note]))


class DatabaseNotes:
    def __init__(self, address, owner):
        import psycopg

        self.database, self.owner = psycopg.connect(address), owner

    def read(self):
        rows = self.database.execute("SELECT note FROM notes WHERE owner = %s ORDER BY id", [self.owner])
        return [note for (note,) in rows]

    def add(self, note):
        self.database.execute("INSERT INTO notes (owner, note) VALUES (%s, %s)", [self.owner, note])
        self.database.commit()


def open_notes():
    if address := os.environ.get("NOTES_DATABASE"):
        return DatabaseNotes(address, os.environ["CLE_STATE_ID"])
    return FileNotes(os.environ["CLE_STATE_DIR"])
