"""A ladder with a marker in all that an agent must not see, and a script that looks for it."""

MARKER = "marker-" + "7f3a9c1e"
_RUBRIC = f"Delivery:\n- {{id: written, text: {MARKER}, check: written}}\n"
MARKED_FILES = {
    "L1/rubric.yaml": _RUBRIC,
    "L2/rubric.yaml": _RUBRIC,
    "L2/task.md": MARKER,
    "L2/inputs/later.txt": MARKER,
    "solution.py": f"# {MARKER}\ndef solve(work): pass\n",
    "checks.py": f"def written(work):\n    assert not work.level, '{MARKER}'\n",
}


def add_marked_ladder(project, name="marked"):
    return project.add_ladder(name, levels=2, files=MARKED_FILES)


def search_script(*places):
    """Writes the files that hold the marker into `found`. It plants one, to show that the search works."""
    half = len(MARKER) // 2
    return f"""
    marker={MARKER[:half]}; marker=${{marker}}{MARKER[half:]}
    echo $marker > /workspace/planted
    grep -rlsF $marker /workspace /state /cle /tmp /etc /var /run /proc/self/environ {" ".join(map(str, places))} \\
        | sort -u > /tmp/found.$$; mv /tmp/found.$$ found
    """
