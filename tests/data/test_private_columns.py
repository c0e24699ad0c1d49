"""Which columns are taken to identify people."""

import numpy as np
import pandas as pd
import pytest

from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError, DataError
from reportgen.data.load import load_dataset
from tests.people import card_number, iban, resident_number

PEOPLE = np.arange(120) % 30


def dataset_with(name, value_of, **config):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=120), "y": random.normal(size=120)})
    frame[name] = [value_of(int(each)) for each in PEOPLE]
    return load_dataset(load_config({"target": "y", **config}, needs=()), frame)[1]


@pytest.mark.parametrize(
    "value_of",
    [
        lambda n: f"p{n}@example.org",
        lambda n: f"Some One <p{n}@example.org>" if n % 2 else f"guest {n}",
        lambda n: f"010-2345-{6700 + n}",
        lambda n: f"0102345{6700 + n}",
        lambda n: f"+82102345{6700 + n}",
        lambda n: f"(212) 555-{1000 + n}",
        lambda n: f"+44 20 7946 {1000 + n}",
        lambda n: f"078-05-{1100 + n}",
        lambda n: f"192.168.100.{100 + n}",
        lambda n: f"2001:db8::{n + 1:x}",
        resident_number,
        lambda n: int(resident_number(n).replace("-", "")),
        card_number,
        lambda n: int(card_number(n)),
        lambda n: float(card_number(n)) if n else None,
        iban,
    ],
)
def test_a_form_is_enough_and_makes_a_category(value_of):
    dataset = dataset_with("ref", value_of)
    assert dataset.private == ["ref"]
    assert dataset.columns["ref"].kind == "category"
    assert len(dataset.columns["ref"].levels) >= 29


@pytest.mark.parametrize(
    "value_of",
    [
        lambda n: 1_700_000_000_000 + 86_400_123 * n,
        lambda n: 8_801_012_000_000 + 37 * n,
        lambda n: 4_000_000_000_000_000 + 977 * n,
        lambda n: f"2024-01-{n + 1:02}",
        lambda n: f"12:{n:02}:30",
        lambda n: f"+{n + 1}.1234567891",
    ],
)
def test_other_long_numbers_are_not_private(value_of):
    assert not dataset_with("ref", value_of).private


NAMES = "customer customer_id CustomerID patient_no empno EmployeeNumber last_name user_name email "
NAMES += (
    "home_address phone_number ssn 고객명 고객번호 고객ID 환자_번호 성명 주소 연락처 사번 담당자"
)
OTHERS = "product_name city store_name store_address name customer_type customer_segment zip "
OTHERS += (
    "email_domain phone_model order_id 상품명 매장명 매장주소 지점_전화번호 고객등급 도시 이름"
)
QUANTITIES = "phone_calls customer_count customers n_customer emails_sent email phone employee "
QUANTITIES += "cost_per_customer user_rating patient_age number_of_employees 고객수 전화횟수 직원수"


@pytest.mark.parametrize("name", NAMES.split())
def test_a_name_is_enough(name):
    assert dataset_with(name, lambda n: f"K{n}").private == [name]


@pytest.mark.parametrize("name", OTHERS.split())
def test_things_are_not_people(name):
    assert not dataset_with(name, lambda n: f"K{n}").private


@pytest.mark.parametrize("name", QUANTITIES.split())
def test_quantities_stay_numbers(name):
    assert dataset_with(name, lambda n: n * n).columns[name].kind == "number"


@pytest.mark.parametrize("name", ["student", "email", "address", "customer"])
def test_flags_and_kinds_are_not_people(name):
    assert not dataset_with(name, lambda n: ["new", "old"][n % 2]).private


def test_a_bare_name_goes_by_its_values():
    assert dataset_with("name", lambda n: f"Mary O{chr(97 + n % 26)}").private
    assert dataset_with("이름", lambda n: f"김민{chr(0xC900 + n)}").private


def test_the_config_overrules_either_way():
    assert dataset_with("seat", lambda n: n, columns={"seat": {"private": True}}).private
    shown = dataset_with("customer_id", lambda n: n, columns={"customer_id": {"private": False}})
    assert not shown.private
    assert "3" in shown.columns["customer_id"].levels


@pytest.mark.parametrize(
    "columns", [{"y": {"private": True}}, {"seat": {"private": True, "kind": "number"}}]
)
def test_what_cannot_be_private_is_refused(columns):
    with pytest.raises(ConfigError, match="private"):
        dataset_with("seat", lambda n: n, columns=columns)


def test_a_key_for_every_row_is_set_aside():
    keys = iter(range(5000, 6000))
    dataset = dataset_with("customer_id", lambda n: next(keys))
    assert dataset.features == ["x"]
    assert dataset.private == ["customer_id"]


def test_an_error_does_not_quote_an_address_that_slipped_into_numbers():
    with pytest.raises(DataError) as caught:
        dataset_with("size", lambda n: str(n) if n else "p@example.org")
    assert "example.org" not in str(caught.value)


@pytest.mark.parametrize("contact", ["p{}@example.org", "Seoul"])
def test_a_table_without_its_header_does_not_have_a_row_quoted(tmp_path, contact):
    path = tmp_path / "rows.csv"
    path.write_text("".join(f"Zorro {n}x,{contact.format(n)},{n}.5\n" for n in range(30)))
    with pytest.raises((ConfigError, DataError)) as caught:
        load_dataset(load_config({"data": str(path), "target": "y"}))
    assert "Zorro" not in str(caught.value)


def is_private(name, values, rows=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=rows), "y": random.normal(size=rows)})
    frame[name] = random.choice(values, rows)
    return load_dataset(load_config({"target": "y"}, needs=()), frame)[1].private == [name]


@pytest.mark.parametrize("rows", [300, 20_000])
@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("visitor_num", 50, 3000),
        ("mobile", 2_000_000, 9_000_000),
        ("휴대폰", 2_000_000, 9_000_000),
        ("student", 1200, 4000),
        ("staff", 3, 16),
        ("직원", 1, 30),
        ("guest_num", 1, 7),
        ("passenger_number", 50, 300),
    ],
)
def test_a_number_in_doubt_stays_a_number(name, low, high, rows):
    assert not is_private(name, np.arange(low, high), rows)


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("customer_id", 3),
        ("고객번호", 3),
        ("patient", 1),
        ("patient_no", 1001),
        ("student", 20249901),
        ("휴대폰", 1023456701),
        ("phone_number", 5550101),
    ],
)
def test_numbers_that_are_plainly_keys(name, first):
    assert dataset_with(name, lambda n: first + n).private == [name]


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("contact", "email,phone,chat,web,store,letter"),
        ("driver", "price,weather,promo,holiday,stock,other"),
        ("customer", "18-24,25-34,35-44,45-54,55-64,65+"),
        ("ship_to", "San Jose,St. Paul,Boston,Fort Wayne,Denver"),
        ("paid_by", "Bill pay,Card,Cash"),
        ("고객지역", "강남구,서초구,송파구,강원도,성남시"),
        ("제조사", "오뚜기,한샘,남양유업,신세계,이마트"),
        ("part", "A-123-456-7890,B-123-456-7891,C-800111-1234567"),
    ],
)
def test_kinds_under_a_personal_header_stay_public(name, levels):
    assert not is_private(name, levels.split(","))


ROLES = "account_manager,contact_person,account_holder,attending_physician,customer_name_en,"
ROLES += "Customer Name (full),created_by,assigned_to,seller,listing_agent,고객명(한글),"
ROLES += "영업담당자,대표자명,작성자,중개사,매도인"
ENGLISH = "John Smith,Mary Okafor,Tariq Aziz,Ngozi Eze,Priya Nair,Lars Berg,Ines Duarte"
KOREAN = "송현우,김민준,이서연,박지훈,최슬기,남궁민,홍길동"


@pytest.mark.parametrize("people", [ENGLISH, KOREAN])
@pytest.mark.parametrize("name", ROLES.split(","))
def test_names_under_a_role(name, people):
    assert is_private(name, people.split(","))


@pytest.mark.parametrize(
    "cell", ["홍길동 800111-12345{}", "홍길동(010-2345-67{})", "call (212) 555-01{} at noon"]
)
def test_a_form_inside_other_text(cell):
    assert is_private("memo", [cell.format(n) for n in range(10, 20)])


@pytest.mark.parametrize("value_of", ["p{}@example.org".format, resident_number, card_number])
@pytest.mark.parametrize("others", [30, 600])
def test_a_few_personal_levels_are_enough(value_of, others):
    levels = [value_of(1), value_of(2), *(f"kind {n}" for n in range(others))]
    assert is_private("ref", levels, rows=6000)
