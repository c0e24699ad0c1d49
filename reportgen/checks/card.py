"""The report card: every check, most serious first, and the gate."""

from collections.abc import Callable

from reportgen.checks import assumptions, data, fit, history
from reportgen.checks.evidence import Evidence, Flag, Judgement, Pass
from reportgen.checks.verdicts import verdicts_of
from reportgen.config.schema import Config
from reportgen.core.findings import Check, Finding, Gate, MissedThreshold
from reportgen.core.measurements import Measurements
from reportgen.core.record import FindingCode
from reportgen.core.result import Result

CHECKS: dict[FindingCode, Callable[[Evidence], Judgement]] = {
    "leak": data.leak,
    "bad_load": history.bad_load,
    "no_skill": fit.no_skill,
    "sentinel_values": data.sentinel_values,
    "stale_data": history.stale_data,
    "unread_target": data.unread_target,
    "degraded": history.degraded,
    "drift": history.drift,
    "unpredictable": fit.unpredictable,
    "simple_rule": fit.simple_rule,
    "near_perfect": data.near_perfect,
    "few_rows": data.few_rows,
    "overfit": fit.overfit,
    "underfit": fit.underfit,
    "biased": fit.biased,
    "narrow_range": fit.narrow_range,
    "capped_target": data.capped_target,
    "censored": data.censored,
    "nonlinear": assumptions.nonlinear,
    "heteroscedastic": assumptions.heteroscedastic,
    "autocorrelated": assumptions.autocorrelated,
    "influential": assumptions.influential,
    "collinear": assumptions.collinear,
    "duplicates": data.duplicates,
    "non_normal": assumptions.non_normal,
    "model_failed": fit.model_failed,
    "not_converged": fit.not_converged,
    "grid_edge": fit.grid_edge,
}
OF_THE_MEAN = ("overfit", "underfit", "biased", "nonlinear", "heteroscedastic", "non_normal")
SEVERITIES = ("critical", "warning", "info")


def judge(
    result: Result,
    measured: Measurements,
    config: Config,
    card: dict[FindingCode, Callable[[Evidence], Judgement]] = CHECKS,
) -> Result:
    evidence = Evidence(result, measured, config.data.max_age)
    checks, findings = [], []
    for code, check in card.items():
        outcome = None if result.winner.quantile and code in OF_THE_MEAN else check(evidence)
        flags = [outcome] if isinstance(outcome, Flag) else outcome
        if flags is None:
            checks.append(Check(code=code, status="not_applicable"))
        elif isinstance(flags, Pass):
            checks.append(Check(code=code, status="passed", values=flags.values))
        else:
            checks.append(Check(code=code, status="flagged" if flags else "passed"))
            findings += [Finding(code=code, **vars(flag)) for flag in flags]
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    gate = _gate(result, findings, config)
    result = result.model_copy(update={"checks": checks, "findings": findings, "gate": gate})
    return result.model_copy(update={"verdict": verdicts_of(result)})


def _gated_score(result: Result, metric: str) -> float:
    accuracy = result.accuracy
    if metric == "coverage":
        return accuracy.coverage
    if metric == "adj_r2" and result.winner.nonzero_terms is None:
        return accuracy.scores.r2  # it has no terms to charge for, and test rows do not flatter it
    return getattr(accuracy.scores, metric)


def _gate(result: Result, findings: list[Finding], config: Config) -> Gate:
    critical = [finding.code for finding in findings if finding.severity == "critical"]
    missed = []
    for bound, sign in (("min", 1), ("max", -1)):
        for metric, limit in getattr(config.gate, bound).items():
            value = _gated_score(result, metric)
            if not sign * value >= sign * limit:  # an undefined score meets no threshold
                missed.append(MissedThreshold(metric=metric, bound=bound, limit=limit, value=value))
    unaccepted = [code for code in dict.fromkeys(critical) if code not in config.gate.accept]
    return Gate(critical=unaccepted, missed=missed)
