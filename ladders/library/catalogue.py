"""The new books and their barcodes."""

import csv
from itertools import cycle


def read_books(work):
    return list(csv.DictReader((work.inputs / "books.csv").read_text().splitlines()))


def barcode(accession, weights):
    products = (int(digit) * int(weight) for digit, weight in zip(accession, cycle(weights.split(","))))
    return f"{accession}{sum(products) % 10}"
