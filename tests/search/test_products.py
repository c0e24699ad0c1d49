import numpy as np
import pandas as pd
import pytest

from reportgen.features.products import products_among
from tests.support import result_of

LINEAR = ["linear"]


def orders(of_price, rows=400):
    random = np.random.default_rng(0)
    price, units = random.uniform(5, 15, rows), random.uniform(1, 40, rows)
    total = price * units * random.normal(1, 0.01, rows)
    y = of_price * price + 0.1 * total + random.normal(0, 2, rows)
    return pd.DataFrame({"total": total, "price": price, "units": units, "y": y})


def stated(result):
    return {each.column: each for each in result.drivers if each.stated}


@pytest.mark.parametrize("focus", [None, "price"])
def test_a_product_moves_with_its_factors(focus):
    frame = orders(of_price=3)
    told = stated(result_of(frame, models=LINEAR, focus=focus))
    assert {name: each.moves_with for name, each in told.items()} == {
        "price": ["total"],
        "units": ["total"],
    }
    assert told["price"].effect == pytest.approx(3 + 0.1 * frame.units.mean(), 0.03)


def test_a_product_that_tells_all_is_told_unless_a_factor_is_asked_about():
    frame = orders(of_price=0)
    assert list(stated(result_of(frame, models=LINEAR))) == ["total"]
    asked = stated(result_of(frame, models=LINEAR, focus="price"))["price"]
    assert asked.low < 0.1 * frame.units.mean() < asked.high


def test_powers_zeros_and_signs_do_not_hide_a_product_and_likeness_makes_none():
    random = np.random.default_rng(0)
    height, index, size = np.exp(random.normal(size=(3, 200)) / 10)
    count, change = random.poisson(1, 200), random.normal(size=200)
    numbers = {"height": height, "index": index, "weight": index * height**2}
    numbers |= {"count": count, "change": change, "both": count * change}
    numbers |= {"size": size, "alike": size * height * np.exp(random.normal(size=200) / 20)}
    assert products_among(numbers) == {"weight": ["height", "index"], "both": ["count", "change"]}


@pytest.mark.parametrize("seed", range(3))
def test_a_product_of_a_product_is_found_with_it(seed):
    length, width, height = np.random.default_rng(seed).uniform(1, 9, (3, 400))
    sides = {"length": length, "width": width, "height": height}
    found = products_among({"volume": length * width * height, "area": length * width} | sides)
    assert list(found.items()) == [("area", ["length", "width"]), ("volume", ["area", "height"])]
