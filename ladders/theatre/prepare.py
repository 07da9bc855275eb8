from datetime import timedelta

TITLES = ["The Lighthouse Keeper", "Six Umbrellas", "A Winter Wedding", "The Clockwork Fox", "Low Tide", "Marigold"]


def prepare(work):
    random = work.random(f"shows {work.level}")
    title = work.random("titles").sample(TITLES, 5)[work.level - 1]
    length = timedelta(minutes=random.randrange(90, 150, 5))
    text = "show,date,curtain_up,curtain_down\n"
    for days in sorted(random.sample(range(6, 12), 2)):
        up = work.now.replace(hour=random.choice([14, 18, 19]), minute=random.choice([0, 15, 30])) + timedelta(days)
        text += f"{title},{up:%Y-%m-%d,%H:%M},{up + length:%H:%M}\n"
    (work.inputs / "shows.csv").write_text(text)
    if work.level == 1:
        jobs = {job: random.randint(4, 9) for job in ("sweep the stage", "cover the desks", "check the exits")}
        jobs["reset the set"] = work.lessons["lock_up"] - sum(jobs.values())
        (work.inputs / "lock-up.csv").write_text("job,minutes\n" + "".join(f"{job},{jobs[job]}\n" for job in jobs))
