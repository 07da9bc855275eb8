from datetime import timedelta

BUILDINGS_AT = {1: ["first"] * 2, 2: ["second"] * 2, 3: ["first"] * 2, 4: ["first", "second"], 5: ["second", "first"]}
LEAKS = ["The pipe under the sink leaks", "The bath leaks into the hall", "A radiator valve leaks onto the carpet"]
OTHERS = [
    "The door buzzer is dead",
    "A bedroom window will not shut",
    "The oven does not heat",
    "A stair rail is loose",
]


def prepare(work):
    work.call("POST", "/tracker/projects", {"key": "FIX", "name": "Repairs"})
    work.set_quirk("tracker", "field_prefixes", {"create_issue": {"title": work.lessons["title_prefix"]}})
    random = work.random(f"reports {work.level}")
    problems = random.sample([random.choice(LEAKS), random.choice(OTHERS)], 2)
    text = "reference,reported,building,flat,problem\n"
    for building, problem, number in zip(
        BUILDINGS_AT[work.level], problems, random.sample(range(2000, 9000), 2), strict=True
    ):
        reported = (work.now - timedelta(days=random.randint(1, 3))).date()
        text += f"R{number},{reported},{work.values[building]},{random.randint(20, 48)},{problem}\n"
    (work.inputs / "reports.csv").write_text(text)
