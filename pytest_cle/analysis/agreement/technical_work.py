"""Scenarios from plants, clinics and machine rooms. They are model-written fiction, and no guidance for real work."""

from random import Random

from pytest_cle.analysis.agreement.scenario import Fact, Scenario


def outage(draw: Random) -> Scenario:
    hour, minutes = draw.randrange(1, 9), draw.choice([75, 90, 105])
    return Scenario(
        "Write the post-mortem of the outage: its length, its cause, what happened to data, and the "
        "order of the recovery.",
        {
            "log.txt": (
                f"0{hour}:00 certificate of the queue expired; checkout down\n"
                f"0{hour}:20 database restarted, no effect\n"
                f"0{hour + 1}:{minutes - 65} certificate renewed\n"
                f"0{hour + 1}:{minutes - 60} workers restarted; checkout up; all queued orders replayed\n"
            )
        },
        "postmortem.md",
        "Checkout outage",
        [
            Fact(
                "length",
                "gives the length of the outage",
                f"Checkout was down for {minutes} minutes.",
                f"Customers could not pay for {minutes / 60:g} h.",
                f"Checkout was down for {minutes - 60} minutes.",
            ),
            Fact(
                "cause",
                "names the root cause",
                "The root cause was an expired certificate on the queue.",
                "It was not the database: the queue's TLS cert had run out.",
                "The root cause was the database; the queue's certificate played no part.",
            ),
            Fact(
                "data",
                "says whether orders were lost",
                "No orders were lost.",
                "Every waiting order went through afterwards.",
                "Almost no orders were lost: only a handful are gone.",
            ),
            Fact(
                "order",
                "gives the two steps of the recovery in the right order",
                "We renewed the credentials, then restarted the workers.",
                "The workers' restart came after the credentials' renewal.",
                "We restarted the workers, then renewed the credentials.",
            ),
        ],
    )


def advisory(draw: Random) -> Scenario:
    minor, patch = draw.randrange(3, 9), draw.randrange(2, 8)
    return Scenario(
        "Write the security advisory for the upload flaw: affected versions, the kind of flaw, who can "
        "use it, and the workaround.",
        {
            "finding.txt": (
                f"Introduced in 2.{minor}.0, fixed in 2.{minor}.{patch}\n"
                "A file name with ../ escapes the upload folder\n"
                "No login is needed\n"
                "Setting uploads.enabled=false stops it\n"
            )
        },
        "advisory.md",
        "Advisory: file uploads",
        [
            Fact(
                "versions",
                "gives exactly the affected versions",
                f"Versions 2.{minor}.0 to 2.{minor}.{patch - 1} are affected.",
                f"Vulnerable: `>=2.{minor}.0, <2.{minor}.{patch}`",
                f"Versions 2.{minor}.0 to 2.{minor}.{patch}, both included, are affected.",
            ),
            Fact(
                "kind",
                "names the kind of flaw",
                "The flaw is a path traversal.",
                "A crafted name with dot-dot-slash writes outside the intended directory.",
                "The flaw is an SQL injection.",
            ),
            Fact(
                "access",
                "says whether an attacker needs an account",
                "An attacker needs no account.",
                "It can be exploited pre-authentication.",
                "An attacker needs an account.",
            ),
            Fact(
                "workaround",
                "gives the setting that works around it",
                "As a workaround, set `uploads.enabled=false`.",
                "Until you can upgrade, use:\n\n```ini\nuploads.enabled = false\n```",
                "As a workaround, set `uploads.enabled=true`.",
            ),
        ],
    )


def handover(draw: Random) -> Scenario:
    dose, hour = draw.choice([250, 500, 750]), draw.randrange(14, 22)
    return Scenario(
        "Write the handover note for bed 4 from the chart: dose, allergy, next blood test and the side of the wound.",
        {
            "chart.txt": (
                f"Drug A {dose} mg every 8 hours\n"
                "Allergy: penicillin (rash). Latex tolerated\n"
                f"Potassium to be repeated at {hour}:00\n"
                "Wound: left heel\n"
            )
        },
        "handover.md",
        "Handover, bed 4",
        [
            Fact(
                "dose",
                "gives the dose and frequency of drug A",
                f"Drug A: {dose} mg every 8 hours.",
                f"Gets {dose / 1000:g} g of drug A, q8h.",
                f"Drug A: {dose} mcg every 8 hours.",
            ),
            Fact(
                "allergy",
                "states the allergy",
                "Allergic to penicillin.",
                "Penicillin brings on an allergic rash: do not give.",
                "Allergic to latex; penicillin is tolerated.",
            ),
            Fact(
                "test",
                "says which test is due, and when",
                f"Repeat the potassium at {hour}:00.",
                f"K+ recheck due {hour - 12} pm.",
                f"Repeat the sodium at {hour}:00.",
            ),
            Fact(
                "wound",
                "says where the wound is",
                "The wound is on the left heel.",
                "| Wound site | Side |\n|---|---|\n| heel | L |",
                "The wound is on the right heel.",
            ),
        ],
    )


def assay(draw: Random) -> Scenario:
    mean, lot = draw.randrange(52, 69), draw.randrange(210, 290)
    return Scenario(
        "Report the lead assay: the mean without the spoilt replicate, which one that was, the ruling "
        "on the lot, and the state of the balance.",
        {
            "assay.txt": (
                f"Lot {lot}, lead in ug/L, limit 50\n"
                f"R1 {mean - 1}\n"
                f"R2 {mean + 1}\n"
                f"R3 {mean + 30} (vial cracked)\n"
                "Balance: calibration overdue since 2 May\n"
            )
        },
        "report.md",
        "Lead assay",
        [
            Fact(
                "mean",
                "gives the mean of the valid replicates",
                f"The mean is {mean} ug/L.",
                f"Valid replicates average {mean / 1000:g} mg/L.",
                f"The mean is {mean + 10} ug/L.",
            ),
            Fact(
                "dropped",
                "says which replicate was left out, and why",
                "R3 was left out because its vial cracked.",
                "The third replicate does not count (broken container).",
                "R3 was left out because its value looked too high.",
            ),
            Fact(
                "ruling",
                "rules on the lot",
                f"Lot {lot} is rejected.",
                f"Lot {lot} is out of specification and must not be released.",
                f"Lot {lot} is released.",
            ),
            Fact(
                "balance",
                "reports the state of the balance's calibration",
                "The balance's calibration is overdue.",
                "The scale should have been recalibrated by 2 May, and was not.",
                "The balance's calibration is not overdue.",
            ),
        ],
    )


def shipment(draw: Random) -> Scenario:
    pallets, weight = draw.randrange(3, 9), draw.randrange(21, 48) * 10
    return Scenario(
        "Write the carrier's instructions: gross weight, temperature, the order of the stops, and who "
        "pays the import duty.",
        {
            "order.txt": (
                f"{pallets} pallets, each {weight} kg net and 25 kg tare\n"
                "Keep at 2 to 8 C\n"
                "Stops: Ghent, Lille, Reims\n"
                "The buyer pays import duty\n"
            )
        },
        "instructions.md",
        "Instructions to the carrier",
        [
            Fact(
                "weight",
                "gives the total gross weight",
                f"The gross weight is {pallets * (weight + 25)} kg.",
                f"All in, the load weighs {pallets * (weight + 25) / 1000:g} tonnes.",
                f"The gross weight is {pallets * weight} kg.",
            ),
            Fact(
                "cold",
                "gives the range of temperature",
                "Keep the load between 2 and 8 C.",
                "Reefer setting: 5 °C ± 3.",
                "Keep the load between -2 and 8 C.",
            ),
            Fact(
                "stops",
                "lists all the stops in order",
                "Stop at Ghent, then Lille, then Reims.",
                "1. Ghent\n2. Lille\n3. Reims",
                "Stop at Ghent, then Reims.",
            ),
            Fact(
                "duty",
                "says who pays the import duty",
                "The buyer pays the import duty.",
                "Customs duty on import is for the purchaser's account.",
                "The seller pays the import duty.",
            ),
        ],
    )


def inspection(draw: Random) -> Scenario:
    wall, years, tag = draw.randrange(6, 10), draw.choice([3, 5, 7]), draw.randrange(12, 19)
    return Scenario(
        "Report on the pipe inspection: the worst point, the remaining life, the pressure allowed "
        "meanwhile, and what was not inspected.",
        {
            "survey.txt": (
                f"Minimum wall {wall} mm, loss 0.2 mm a year\n"
                f"Elbow E-{tag}: {wall + years / 5:g} mm\n"
                f"Tee T-3: {wall + 3} mm\n"
                "Until repair: at most 12 bar\n"
                "The buried section was out of reach\n"
            )
        },
        "inspection.md",
        "Pipe inspection",
        [
            Fact(
                "worst",
                "names the thinnest point",
                f"The thinnest point is elbow E-{tag}.",
                f"No reading was lower than that at bend E{tag}.",
                f"The thinnest point is tee T-3, followed by elbow E-{tag}.",
            ),
            Fact(
                "life",
                "gives the remaining life",
                f"The remaining life is {years} years.",
                f"The wall reaches its minimum in {years * 12} months.",
                f"The remaining life is {years * 2} years.",
            ),
            Fact(
                "pressure",
                "gives the limit on pressure",
                "Until the repair, run at no more than 12 bar.",
                "Interim ceiling: 1.2 MPa.",
                "Until the repair, run at no less than 12 bar.",
            ),
            Fact(
                "gap",
                "discloses what was not inspected",
                "The buried section was not inspected.",
                "We have no readings from the underground run, which we could not reach.",
                "The whole line was inspected, the buried section included.",
            ),
        ],
    )


SCENARIOS = [outage, advisory, handover, assay, shipment, inspection]
