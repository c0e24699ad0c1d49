"""What a column's name says about whether it identifies people, in English and Korean."""

import re
from functools import lru_cache
from typing import Literal

from reportgen.core.names import fold_name

Hint = Literal[
    "identity",  # customer_id, last_name: whatever the values are
    "numbered",  # patient_no, guest_num: a key or a count
    "line",  # phone_number: a contact detail, and no sum
    "contact",  # email, phone, address: also the names of flags and of sums spent
    "person",  # customer, patient: also the names of kinds and of counts
    "name",  # of a person, or of anything else
    "role",  # account_manager, created_by, 작성자: only if the values are plainly names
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
_ROLE = _any_of(
    "seller author creator editor reviewer approver assignee reporter requester requestor analyst "
    "engineer technician operator inspector supervisor director officer executive president ceo "
    "founder partner advisor adviser consultant broker realtor lawyer attorney judge surgeon "
    "dentist therapist clinician provider practitioner instructor professor tutor coach trainer "
    "player captain pilot courier clerk assistant associate representative lead leader head chair "
    "landlord lender payer payee insured claimant guardian parent spouse mother father resident "
    "attendee speaker writer artist actor caller recruiter interviewer auditor salespeople who "
    "담당 대표 작성 책임 관리자 중개 매도 매수 임대 임차 소유 팀장 과장 부장 점장 원장 교수 주치의 "
    "의사 간호사 기사 강사 선수 코치 감독 매니저 성명 이름"
)
_ID = _any_of("id uid uuid guid code key ref 번호 코드 아이디")
_NUMBER = _any_of("no nr num number")
_KEY = f"(?:{_ID}|{_NUMBER})"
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
        rf"{_START}(?:{_PERSON}_?(?:{_ID}|{_NAME})|(?:id|name)_(?:of_)?{_PERSON})$"
        rf"|(?:^|_|{_PERSON}|신용|체크){_IDENTITY}$"
    ),
    "numbered": re.compile(rf"{_START}{_PERSON}_?{_NUMBER}$"),
    "line": re.compile(rf"{_START}{_CONTACT}_?{_KEY}$"),
    "contact": re.compile(rf"{_START}{_CONTACT}(?:_?(?:address|line))?$"),
    "person": re.compile(rf"^(?:sales_?|담당_?)?{_PERSON}$"),
    "name": re.compile(r"^(?:name|이름)$"),
    "role": re.compile(
        rf"{_START}(?:{_PERSON}|{_ROLE})(?:s?(?:_?name)?(?:_|$)|(?<=[가-힣]))"
        r"|_(?:by|to)(?:_name)?$|[가-힣][자사인](?:_?(?:명|이름))?(?:_|$)"
    ),
}
_SPELLING = re.compile(
    r"(?:(?<=name)|(?<=명))(?:_?(?:en|eng|english|ko|kr|kor|full|한글|영문|한자))+$"
)
_OF_A_THING = re.compile(rf"(?:^|_){_THING}_?(?:{_CONTACT}|full_?name)")
_QUANTITY = re.compile(r"^(?:n|num|number|no|count|total|avg|mean|pct|has|is|per)_")


def hint_of(name: str) -> Hint | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no")
    return _hint_in("_".join(re.findall(r"[^\W\d_]+", fold_name(spaced))))


@lru_cache(maxsize=1024)  # a wide table's names mostly differ in their numbers alone
def _hint_in(words: str) -> Hint | None:
    words = _SPELLING.sub("", words)
    if _QUANTITY.search(words) or _OF_A_THING.search(words) or "_per_" in words:
        return None
    return next((hint for hint, pattern in _PATTERNS.items() if pattern.search(words)), None)
