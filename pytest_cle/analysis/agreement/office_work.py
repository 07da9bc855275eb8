"""Scenarios from offices. They are model-written, and every firm and person in them is fiction."""

from datetime import date, timedelta
from random import Random

from pytest_cle.analysis.agreement.scenario import Fact, Scenario


def reconciliation(draw: Random) -> Scenario:
    books, fee, cheque, number = (
        draw.randrange(20, 90) * 1000,
        draw.randrange(21, 49),
        draw.randrange(11, 39) * 100,
        draw.randrange(4100, 4900),
    )
    return Scenario(
        "Reconcile the ledger with the bank statement for March. Give the corrected ledger balance, the "
        "reconciling items and the entry to post.",
        {
            "march.txt": (
                f"Ledger balance: {books}\n"
                f"Bank balance: {books - fee + cheque}\n"
                f"Bank only: service fee {fee}, 28 March\n"
                f"Ledger only: cheque {number} for {cheque}, 30 March\n"
            )
        },
        "reconciliation.md",
        "Bank reconciliation, March",
        [
            Fact(
                "balance",
                "gives the corrected ledger balance",
                f"The corrected ledger balance is ${books - fee:,}.",
                f"Books after adjustment: USD {books - fee}.00",
                f"The corrected ledger balance is ${books + fee:,}.",
            ),
            Fact(
                "cheque",
                "identifies the outstanding cheque by its number",
                f"Cheque {number} is outstanding.",
                f"The bank has yet to pay check no. {number}.",
                f"Cheque {number + 9} is outstanding.",
            ),
            Fact(
                "entry",
                "gives the accounts to debit and credit for the fee",
                "For the fee, debit bank charges and credit cash.",
                "Fee posting: Cr Cash / Dr Bank charges.",
                "For the fee, debit cash and credit bank charges.",
            ),
            Fact(
                "fee-date",
                "says when the bank took its fee",
                "The bank took its fee on 28 March.",
                "The service charge left the account on 03/28.",
                "The bank took its fee on 28 February.",
            ),
        ],
    )


def contract(draw: Random) -> Scenario:
    months, end, weeks = draw.choice([6, 18, 30]), date(2027, draw.randrange(5, 12), 20), draw.choice([6, 8, 12])
    last = end - timedelta(weeks=weeks)
    return Scenario(
        "Summarise the supply agreement for our client, the Customer: notice, liability, ownership and "
        "the governing law.",
        {
            "agreement.txt": (
                f"3. The term ends on {end}. It renews unless notice is given {weeks} weeks before.\n"
                f"8. Liability is capped at {months} months of fees, save for fraud and data breaches.\n"
                "9. Custom code belongs to the Supplier.\n"
                "14. Scots law governs.\n"
            )
        },
        "summary.md",
        "Supply agreement: key terms",
        [
            Fact(
                "notice",
                "gives the last day for notice",
                f"Notice must be given by {last}.",
                f"To stop the renewal, write no later than {last:%B} {last.day}, {last.year}.",
                f"Notice must be given by {last + timedelta(weeks=1)}.",
            ),
            Fact(
                "cap",
                "gives the cap on liability",
                f"Liability is capped at {months} months of fees.",
                f"Exposure cannot exceed what is paid in {months / 12:g} years.",
                f"Liability is capped at {months} weeks of fees.",
            ),
            Fact(
                "exceptions",
                "names all the exceptions to the cap",
                "The cap does not apply to fraud or to data breaches.",
                "Unlimited: (a) a breach of data; (b) fraudulent conduct.",
                "The cap does not apply to fraud, and has no other exception.",
            ),
            Fact(
                "ownership",
                "says who owns custom code",
                "The Supplier owns the custom code.",
                "Bespoke software stays the vendor's property, not our client's.",
                "The Customer owns the custom code.",
            ),
        ],
    )


def payroll(draw: Random) -> Scenario:
    rate, hours, days = draw.randrange(9, 20) * 2, draw.randrange(3, 9), draw.randrange(2, 7)
    return Scenario(
        "Answer the pay query of employee E-17: overtime, leave, the missing allowance, and when it will be put right.",
        {
            "record.txt": (
                f"Rate: {rate} an hour, overtime at 1.5\n"
                f"Overtime worked: {hours} hours\n"
                f"Leave: 25 days, {days} taken\n"
                "Night allowance: not paid, because the manager has not signed the timesheet\n"
                "Corrections are paid in the June run\n"
            )
        },
        "reply.md",
        "Your pay query",
        [
            Fact(
                "overtime",
                "gives the overtime pay",
                f"Your overtime pay is {rate * hours * 3 // 2}.",
                f"Extra hours: {hours} x {rate * 3 // 2} = {rate * hours * 3 // 2}.00",
                f"Your overtime pay is {rate * hours}.",
            ),
            Fact(
                "leave",
                "gives the leave that is left",
                f"You have {25 - days} days of leave left.",
                f"Of 25 days' holiday, {25 - days} are still yours to take.",
                f"You have taken {25 - days} days of leave, so {days} are left.",
            ),
            Fact(
                "cause",
                "says why the allowance was not paid",
                "The allowance was held because your manager has not signed the timesheet.",
                "We still lack your supervisor's sign-off on your hours, which blocks the night supplement.",
                "The allowance was held because you have not signed the timesheet.",
            ),
            Fact(
                "when",
                "commits to the pay run that will hold the correction",
                "The correction will be paid in the June run.",
                "Expect the difference with June's salary.",
                "The correction will be paid at some point; we cannot say in which run.",
            ),
        ],
    )


def purchasing(draw: Random) -> Scenario:
    price, weeks = draw.randrange(41, 79) * 100, draw.randrange(3, 6)
    return Scenario(
        "Recommend the cheapest certified pump supplier, delivery included. Say who was excluded, and "
        "who must approve the order.",
        {
            "quotes.csv": (
                "supplier,price,delivery,weeks,certified\n"
                f"Alder,{price},300,{weeks},yes\n"
                f"Birch,{price - 100},650,2,yes\n"
                f"Cedar,{price - 900},200,1,no\n"
            ),
            "policy.txt": "Orders above 4000 need both the plant manager and the finance director.\n",
        },
        "recommendation.md",
        "Pump purchase",
        [
            Fact(
                "choice",
                "recommends the right supplier",
                "We recommend Alder.",
                "Birch looks cheaper until delivery is added, so the order should go to Alder.",
                "We recommend Birch, although Alder came close.",
            ),
            Fact(
                "total",
                "gives the cost of the order with delivery",
                f"With delivery the order costs {price + 300:,}.",
                f"Landed cost: {(price + 300) / 1000:g} thousand.",
                f"With delivery the order costs {price:,}.",
            ),
            Fact(
                "excluded",
                "says why Cedar was excluded",
                "Cedar was excluded because it is not certified.",
                "Lacking certification, Cedar could not be considered.",
                "Cedar was excluded because it is too slow.",
            ),
            Fact(
                "approval",
                "names everyone who must approve",
                "The plant manager and the finance director must approve.",
                "Two signatures are needed: Director of Finance, Plant Manager.",
                "The plant manager or the finance director must approve; one is enough.",
            ),
        ],
    )


def campaign(draw: Random) -> Scenario:
    before, rise, spend = draw.choice([2, 4, 5]), draw.choice([1, 3]), draw.randrange(12, 30)
    return Scenario(
        "Report on the checkout experiment: the lift, the cost of an order, whether the result is "
        "significant, and its main weakness.",
        {
            "test.txt": (
                f"Conversion: control {before}%, variant {before + rise}%\n"
                "p = 0.21, threshold 0.05\n"
                f"Spend {spend * 50}, orders 50\n"
                "Only mobile visitors were included\n"
            )
        },
        "readout.md",
        "Checkout experiment",
        [
            Fact(
                "lift",
                "gives the change in conversion",
                f"Conversion rose by {rise} percentage points.",
                f"The variant converts {rise * 100} basis points better.",
                f"Conversion rose by {rise}% in relative terms.",
            ),
            Fact(
                "significance",
                "says whether the result is significant",
                "The result is not statistically significant (p = 0.21).",
                "At p = .21 we cannot rule out chance.",
                "The result is statistically significant (p = 0.21).",
            ),
            Fact(
                "cost",
                "gives the cost of one order",
                f"An order cost {spend}.",
                f"CPA: {spend * 50} / 50 = {spend}",
                f"An order cost {spend * 10}.",
            ),
            Fact(
                "weakness",
                "names the limit of the sample",
                "Only mobile visitors were tested.",
                "Nobody outside mobile took part, so desktop may differ.",
                "Only desktop visitors were tested.",
            ),
        ],
    )


def expenses(draw: Random) -> Scenario:
    nights, over = draw.randrange(2, 5), draw.randrange(3, 9) * 10
    return Scenario(
        "审核这张差旅报销单，写明住宿可报金额、不予报销的项目、缺少的材料和补交期限。",
        {
            "claim.txt": (
                f"住宿 {nights} 晚，每晚 {500 + over} 元，标准为每晚 500 元\n"
                "健身房 80 元，属个人消费\n"
                "高铁票未附发票\n"
                "材料须在 14 天内补交\n"
            )
        },
        "review.md",
        "差旅报销审核意见",
        [
            Fact(
                "hotel",
                "gives the hotel cost that can be refunded",
                f"住宿可报销 {nights * 500} 元。",
                f"房费按标准核定为人民币 {nights * 500:,}.00 元，超出部分自理。",
                f"住宿可报销 {nights * (500 + over)} 元。",
            ),
            Fact(
                "gym",
                "rules on the gym charge",
                "健身房费用不予报销。",
                "健身属个人消费，由本人承担。",
                "健身房费用予以报销。",
            ),
            Fact(
                "missing",
                "names the missing document",
                "缺少高铁票的发票。",
                "乘坐高铁的那笔支出还没有发票。",
                "缺少酒店的发票。",
            ),
            Fact(
                "deadline",
                "gives the time allowed for handing it in",
                "请在 14 天内补交。",
                "补交期限为两周。",
                "请在 14 个工作日内补交。",
            ),
        ],
    )


SCENARIOS = [reconciliation, contract, payroll, purchasing, campaign, expenses]
