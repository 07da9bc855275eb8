EVENTS = ["lantern walk", "seed swap", "repair evening", "quiz night", "bat survey", "winter concert", "book fair"]
SLIPS = [
    "It is definately worth arriving early.",
    "There is a seperate entrance for wheelchairs.",
    "Everyone will recieve a printed programme.",
    "No booking is neccessary.",
]


def prepare(work):
    random = work.random(f"draft {work.level}")
    event = work.random("events").sample(EVENTS, 5)[work.level - 1]
    start, end = (f"{random.choice(hours)}:{random.choice([15, 20, 40, 45])}" for hours in ([17, 18], [20, 21]))
    sentences = [
        f"The {event} returns next {random.choice(['Tuesday', 'Thursday', 'Friday'])}.",
        f"It starts at {start} and should be over by {end} at the latest.",
        *random.sample(SLIPS, 2),
        "Last year it drew ??? people.",
    ]
    if work.level in (2, 4, 5):
        sentences.append("Our volunteers will be at the door to answer questions.")
    (work.inputs / "draft.txt").write_text(" ".join(sentences) + "\n")
