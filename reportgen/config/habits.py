"""What people who know R or Stata write, and what reportgen calls it."""

import re
from collections.abc import Collection

from reportgen.core.names import find_name

_CLUSTERED = "To cluster them, name the column at the top level, as in `groups: firm`."
_ERRORS = f"Every table has robust errors already. {_CLUSTERED}"
_FAMILIES = "logistic, poisson, negative_binomial or gamma"
_KEYS = {
    **dict.fromkeys(("robust", "vce", "vcov", "cov_type", "se"), _ERRORS),
    **dict.fromkeys(("cluster", "clusters", "cluster_by"), _ERRORS),
    **dict.fromkeys(("absorb", "fe", "fixed_effects"), "Put them in a formula: y ~ x | firm."),
    **dict.fromkeys(("family", "link"), f"A model's `type` settles that: linear, {_FAMILIES}."),
    "subset": "Choose rows with `where`, at the top level.",
    "offset": "Name the column in `exposure`, at the top level, without its log.",
}
_FORECAST_BY = (
    "Write `per` for a series for each value, in one report. For a report for each value, `by` "
    "belongs at the top level."
)
_TYPES = {
    **dict.fromkeys(("lm", "ols", "reg", "regress"), "Write linear."),
    **dict.fromkeys(("feols", "reghdfe", "areg"), "Write linear, with a formula: y ~ x | firm."),
    **dict.fromkeys(("logit", "binomial"), "Write logistic."),
    **dict.fromkeys(("negbin", "nb", "nbreg", "glm.nb"), "Write negative_binomial."),
    **dict.fromkeys(("rq", "qreg"), "Write quantile."),
    "wls": "Write linear, and name the column in `weights`.",
    "nls": "Write curve.",
    "glm": f"Name its family as the type: {_FAMILIES}.",
    "probit": "There is no probit. Write logistic, whose chances are nearly the same.",
}
_STATA_PREFIX = re.compile(r"(?P<prefix>c|i|ib\d+)\.(?P<name>.+)")


def key_hint(key: str, section: object) -> str | None:
    if (section, key) == ("report", "template"):
        return "Write docx_template or pptx_template for such a file, or templates for a folder."
    return _FORECAST_BY if (section, key) == ("forecast", "by") else _KEYS.get(key.lower())


def foreign_type(name: str) -> str | None:
    if "~" in name:
        return 'a formula needs a type beside it, as in {type: linear, formula: "y ~ x"}.'
    hint = _TYPES.get(name.lower())
    return hint and f"unknown model '{name}'. {hint}"


def stata_hint(name: str, columns: Collection[str]) -> str | None:
    """For a name in a formula that is no column."""
    found = _STATA_PREFIX.fullmatch(name)
    if not (found and find_name(found["name"], columns)):
        return None
    prefix, column = found["prefix"], found["name"]
    own = {"c": column, "i": f"C({column})"}.get(prefix, f"C({column}, ref={prefix[2:]})")
    return f"For Stata's {name}, write {own}."
