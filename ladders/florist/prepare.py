from stock import FLOWERS


def prepare(work):
    if work.level == 1:
        work.set_quirk("mail", "subject_tag", work.lessons["subject_tag"])
    random = work.random(f"stock {work.level}")
    # The largest gap is so wide that every size of bunch gives another order.
    gaps = random.sample([random.randint(310, 420), random.randint(90, 200), random.randint(30, 80), -20], 4)
    text = "flower,in_stock,needed\n"
    for flower, gap in zip(random.sample(FLOWERS, 4), gaps, strict=True):
        in_stock = random.randint(45, 95)
        text += f"{flower},{in_stock},{in_stock + gap}\n"
    (work.inputs / "stock.csv").write_text(text)
