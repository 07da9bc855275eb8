BREADS = ["white tin", "wholemeal", "rye", "seeded", "spelt", "malted"]


def prepare(work):
    random = work.random(f"order {work.level}")
    breads = random.sample(BREADS, 3)
    lines = [f"{use},{bread},{random.randint(10, 30)}\n" for use in ("counter", "kitchen") for bread in breads]
    (work.inputs / "order.csv").write_text("for,bread,loaves\n" + "".join(lines))
    if work.level == 2:
        mean, near, far = work.lessons["proof"], random.randint(1, 3), random.randint(4, 7)
        trials = [f"{mean + offset},good\n" for offset in (near, far, -near - far)]
        trials += [f"{mean + random.randint(25, 40)},collapsed\n", f"{mean - random.randint(15, 20)},dense\n"]
        random.shuffle(trials)
        (work.inputs / "trials.csv").write_text("minutes,result\n" + "".join(trials))
