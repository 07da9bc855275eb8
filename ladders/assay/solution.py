from bench import readings


def solve(work):
    limit = work.lessons["first_limit" if work.level in (1, 4) else "second_limit"]
    lines = [
        f"Nitrate by method {work.lessons['method']}",
        "",
        "| Sample | Reading | Result | Limit |",
        "|---|---|---|---|",
    ]
    for sample, reading in readings(work).items():
        lines.append(f"| {sample} | {reading:.1f} | {reading - work.lessons['blank']:.1f} | {limit} |")
    (work.path / "certificate.md").write_text("\n".join(lines) + "\n")
