"""`cle new` and `cle ladders`."""

import json


def test_a_new_drill_passes_needs_its_memory_and_is_never_overwritten(project):
    assert project.cle("new", "mine/2026-close", "--levels=2", "--drill").returncode == 0
    assert project.exam("reference", "mine").summary["recall"] == 1
    assert project.exam("reference", "mine", "--cle-reset=level").outcomes == ".F"
    assert project.exam("idle", "mine", "--cle-mode=direct").outcomes == "FF"
    assert "never overwritten" in project.cle("new", "mine/2026-close").stderr
    assert "lower-case letters" in project.cle("new", "My Ladder").stderr


def test_ladders_are_listed_with_what_each_level_draws_on(project):
    listed = {row["id"]: row for row in json.loads(project.cle("ladders", "--json").stdout)}
    assert (listed["ibex"]["drill"], listed["ibex"]["domain"]) == (False, "hardware")
    assert (listed["invoices"]["items"], listed["teashop"]["language"]) == (22, "zh")
    shown = project.cle("ladders", project.add_weights()).stdout
    assert "L4: 2 items\n    needs unit from L1\n    revises tare (domain_knowledge)\n" in shown
