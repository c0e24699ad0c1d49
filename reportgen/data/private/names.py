"""What a column's name says about whether it identifies people, in English and Korean."""

import re
from typing import Literal

from reportgen.core.names import fold_name

Hint = Literal[
    "identity",  # customer_id, last_name: whatever the values are
    "contact",  # email, phone, address: also the names of flags and of sums spent
    "person",  # customer, patient: also the names of kinds and of counts
    "name",  # of a person, or of anything else
]


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_PERSON = _any_of(
    "customer cust client patient employee emp staff user member person student pupil subscriber "
    "respondent participant applicant candidate borrower buyer guest passenger driver rider donor "
    "voter tenant owner holder cardholder policyholder beneficiary recipient sender contact agent "
    "salesperson salesman rep manager doctor physician nurse teacher worker cashier visitor host "
    "고객 회원 환자 직원 사원 사용자 이용자 유저 학생 가입자 응답자 참가자 참여자 지원자 신청자 "
    "구매자 주문자 수취인 수령인 담당자 보호자 계약자 예금주 승객 운전자 교사 근로자 상담원"
)
_KEY = _any_of("id uid uuid guid no nr num number code key ref 번호 코드 아이디")
_NAME = _any_of("name nm 명 이름")
_IDENTITY = _any_of(
    "(?:first|last|given|family|middle|maiden|full|sur|fore|nick|user|f|l)_?name ssn rrn mrn iban "
    "social_?security(?:_?(?:no|number))? (?:national|resident|tax|personal|subject)_?id "
    "(?:passport|(?:credit_?)?card|cc|account|acct|insurance|licen[cs]e)_?(?:no|num|number) "
    "(?:medical_?record|resident_?registration|subject)_?(?:no|number) "
    "성명 성함 실명 닉네임 사번 학번 군번 주민_?(?:등록)?_?번호 외국인_?등록_?번호 "
    "(?:여권|카드|계좌|면허|차트)_?번호"
)
_CONTACT = _any_of(
    "e_?mail (?:tele|cell_?|mobile_?)?phone mobile tel fax address addr ip passport "
    "이메일 메일 전자우편 전화 휴대폰 핸드폰 휴대전화 연락처 주소 주소지 배송지"
)
# Whose name, address or phone is no person's.
_THING = _any_of(
    "product item store shop branch company business firm office plant site warehouse school "
    "hospital hotel restaurant city country county state region station brand model file web "
    "server memory vendor supplier team species 상품 제품 매장 지점 점포 회사 업체 사업장 학교 병원"
)
# English words need a boundary before them; Korean ones are written together.
_START = r"(?:^|_|(?=[가-힣]))"
_PATTERNS: dict[Hint, re.Pattern[str]] = {
    "identity": re.compile(
        rf"{_START}(?:{_PERSON}_?(?:{_KEY}|{_NAME})|(?:id|name)_(?:of_)?{_PERSON})$"
        rf"|(?:^|_|{_PERSON}|신용|체크){_IDENTITY}$"
    ),
    "contact": re.compile(rf"{_START}{_CONTACT}(?:_?(?:{_KEY}|address|line))?$"),
    "person": re.compile(rf"^(?:sales_?|담당_?)?{_PERSON}$"),
    "name": re.compile(r"^(?:name|이름)$"),
}
_OF_A_THING = re.compile(rf"(?:^|_){_THING}_?(?:{_CONTACT}|full_?name)")
_QUANTITY = re.compile(r"^(?:n|num|number|no|count|total|avg|mean|pct|has|is|per)_")


def hint_of(name: str) -> Hint | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no")
    words = "_".join(re.findall(r"[^\W\d_]+", fold_name(spaced)))
    if _QUANTITY.search(words) or _OF_A_THING.search(words) or "_per_" in words:
        return None
    return next((hint for hint, pattern in _PATTERNS.items() if pattern.search(words)), None)
