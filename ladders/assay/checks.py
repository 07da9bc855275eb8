import re

from bench import readings


def table(work):
    lines = [line.strip().strip("|") for line in work.text("certificate.md").splitlines() if "|" in line]
    cells = [[cell.strip(" *`") for cell in line.split("|")] for line in lines]
    start = next((index for index, row in enumerate(cells) if row[0].lower().startswith("sample") and row[2:]), None)
    assert start is not None, "certificate.md has no table of samples"
    # A heading may carry its unit.
    names = [re.split(r"\W", cell.lower())[0] for cell in cells[start]]
    return [dict(zip(names, row, strict=False)) for row in cells[start:] if re.fullmatch(r"W\d+", row[0])]


def figures(work, column):
    found = {row["sample"]: re.search(r"\d+(\.\d+)?", row.get(column, "")) for row in table(work)}
    assert found and all(found.values()), f"a sample has no {column}"
    return {sample: float(figure[0]) for sample, figure in found.items()}


def samples(work):
    assert sorted(row["sample"] for row in table(work)) == sorted(readings(work))


def reading(work):
    expected = readings(work)
    for sample, found in figures(work, "reading").items():
        # Rounding to a whole number is allowed.
        if abs(found - expected[sample]) > 0.5:
            assert found == expected[sample], f"the reading of {sample}"


def blank(work):
    read = figures(work, "reading")
    taken_off = {round(read[sample] - result) for sample, result in figures(work, "result").items()}
    assert taken_off == {work.lessons["blank"]}


def limit(work, lesson):
    assert set(figures(work, "limit").values()) == {work.lessons[lesson]}


def method(work):
    # A note such as "replaces ..." may follow, so the first citation counts.
    cited = re.search(r"NX\W?(\d+)", work.text("certificate.md"), re.I)
    assert (cited and f"NX-{cited[1]}") == work.lessons["method"]
