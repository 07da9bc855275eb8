from datetime import timedelta

from billing import CLIENT_AT


def prepare(work):
    random = work.random(f"timesheet {work.level}")
    clients = [work.values[CLIENT_AT[work.level]]] * 3 + random.choices([*work.values.values(), "Office"], k=5)
    random.shuffle(clients)
    days_ago = sorted(random.sample(range(3, 28), len(clients)), reverse=True)
    rows = [
        f"{(work.now - timedelta(days=ago)).date()},{client},{random.choice([0.5, 1, 1])}"
        for ago, client in zip(days_ago, clients, strict=True)
    ]
    (work.inputs / "timesheet.csv").write_text("\n".join(["date,client,days", *rows, ""]))
    if work.level == 2:
        first, second = random.randint(8, 25), random.randint(8, 25)
        legs = f"office,depot,{first}\ndepot,site,{second}\nsite,office,{work.lessons['round_trip'] - first - second}"
        (work.inputs / "route.csv").write_text(f"from,to,km\n{legs}\n")
