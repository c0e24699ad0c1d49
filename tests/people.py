"""Made-up customers, whose details have valid check digits."""

import numpy as np
import pandas as pd


def card_number(person):
    body = f"453201{511283036 + 7919 * person}"
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in body[::2])
    return f"{body}{-(doubled + sum(map(int, body[1::2]))) % 10}"


def resident_number(person):
    body = f"{70 + person % 29}0{1 + person % 9}151{23000 + person}"
    total = sum(int(a) * int(b) for a, b in zip(body, "234567892345", strict=True))
    return f"{body[:6]}-{body[6:]}{(11 - total % 11) % 10}"


def iban(person):
    account = f"37040044{532013000 + person:010}"
    return f"DE{98 - int(f'{account}131400') % 97:02}{account}"


def purchases(rows=900, people=150, seed=0):
    """Each customer has an effect of their own."""
    random = np.random.default_rng(seed)
    who, price = random.integers(people, size=rows), random.uniform(5, 15, rows).round(2)
    region = random.choice(["north", "south", "east"], rows)
    effects = np.random.default_rng(99).normal(0, 10, people)
    y = 100 - 2 * price + 4 * (region == "north") + effects[who] + random.normal(size=rows)
    buyers = [f"zq{each}@example.org" for each in who]
    return pd.DataFrame({"buyer": buyers, "price": price, "region": region, "y": y.round(2)})


def with_details(table):
    who = table["buyer"].str.extract(r"(\d+)")[0].astype(int)
    return table.assign(
        ref=who.map(resident_number),
        paid_with=who.map(card_number).astype("int64"),
        customer_name=[f"Zqname {each}x" for each in who],
        담당자=[f"zq담당{each % 8}" for each in who],
    )
