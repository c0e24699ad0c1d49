import pytest

from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError
from tests.chat.server import TOKEN

URL = f"https://127.0.0.1:9/services/{TOKEN}"


def load(tmp_path, notify, **options):
    path = tmp_path / "a.yaml"
    path.write_text(f"data: a.csv\ntarget: y\nnotify: {notify}\n")
    return load_config(path, **options)


@pytest.mark.parametrize(
    ("notify", "expected"),
    [
        (f"[{{slack: http://example.invalid/{TOKEN}}}]", r"3: notify\[0\].slack: .* Use https"),
        (f"[{{teams: example.invalid/{TOKEN}}}]", "should be an https address"),
        (f"[{{slack: 'https://me:{TOKEN}@127.0.0.1/'}}]", "without a login"),
        (f"[{{slak: {URL}}}]", "Did you mean 'slack'"),
        (f"[{{slack:{URL}}}]", "space after each colon"),
        (URL, "should name its service"),
        ("[{slack: }]", "needs slack, teams or webhook"),
        (f"[{{slack: {URL}, teams: {URL}}}]", "its own dash"),
        (f"[{{slack: {URL}}}, {{slack: {URL}, send: both}}]", "would post twice"),
        (f"[{{slack: {URL}, name: a}}, {{slack: {URL}2, name: A}}]", "same name"),
        (f"[{{slack: {URL}, send: alerts, when: changed}}]", "are for reports"),
        (f"[{{slack: {URL}, link: 'javascript:x()'}}]", "http or https"),
        (f"[{{slack: {URL}, link: 'https://example.org/{{run}}'}}]", "only the placeholder"),
        (f"[{{slack: {URL}, timeout: 0s}}]", "more than 0s"),
        ("[{slack: '${UNSET_WEBHOOK}'}]", "UNSET_WEBHOOK is not set"),
    ],
)
def test_a_mistake_is_named_without_the_address(tmp_path, notify, expected):
    with pytest.raises(ConfigError, match=expected) as error:
        load(tmp_path, notify)
    assert TOKEN not in str(error.value)


def test_one_channel_needs_no_list_and_a_pasted_address_may_end_in_a_space(tmp_path):
    (hook,) = load(tmp_path, f"{{slack: '{URL} '}}").notify
    assert (hook.service, hook.address) == ("slack", URL)


def test_a_command_that_sends_nothing_needs_no_address(tmp_path):
    config = load(tmp_path, f"[{{slack: '${{UNSET_WEBHOOK}}'}}, {{teams: {URL}}}]", needs=())
    assert not config.has_channels
    assert TOKEN not in str(config.document.without_secrets())


def test_the_words_of_a_link_are_not_masked_in_commands(tmp_path):
    config = load(tmp_path, f"{{slack: {URL}, link: 'https://example.org/sales-2027/report.pdf'}}")
    assert config.document.redact("send sales-2027.yaml") == "send sales-2027.yaml"
