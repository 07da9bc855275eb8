SCHEMA = """\
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    placed_on TEXT NOT NULL,  -- YYYY-MM-DD
    account INTEGER NOT NULL,
    status INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    amount REAL NOT NULL
);
"""


def prepare(work):
    (work.inputs / "schema.sql").write_text(SCHEMA)
