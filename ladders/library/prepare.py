# Longer than any shelf mark.
SURNAMES = ["Abernethy", "Castellano", "Featherstone", "Kowalczyk", "Lindqvist", "Nakashima", "Ramaswamy", "Villanueva"]
TITLES = ["The Salt Orchard", "A Map of Small Rivers", "Night Ferry", "Bees in Winter", "The Tin Choir", "Slow Roads"]


def prepare(work):
    random = work.random(f"box {work.level}")
    # Digits that share a weight add up to 10, but for one pair in each number, so its check digit pins one weight.
    accessions = []
    for place in range(3):
        digits = [random.randint(2, 8) for _ in range(3)]
        digits += [(10 - digit + (index == place)) for index, digit in enumerate(digits)]
        accessions.append("".join(map(str, digits)))
    accessions.append(str(random.randint(200000, 899999)))
    text = "accession,surname,title,price\n"
    for row in zip(sorted(accessions), random.sample(SURNAMES, 4), random.sample(TITLES, 4), strict=True):
        text += f"{','.join(row)},{random.randint(7, 29)}.{random.choice([49, 50, 99])}\n"
    (work.inputs / "books.csv").write_text(text)
