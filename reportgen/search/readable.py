"""The best model that can be read: unpenalised, and bending only where the winner needs to."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.record import metric_sign
from reportgen.features.extras import Joint
from reportgen.features.response import Response
from reportgen.models.family import Candidate, Setup, family_for
from reportgen.models.plan import Plan
from reportgen.models.readable import Readable, Worth
from reportgen.models.tuned import Comparison, TableFit, Tuned
from reportgen.search.censored_scale import on_likelier_scale
from reportgen.search.readable_terms import Builder
from reportgen.search.table_fits import table_fit

SETS_FITTED_ALONE = 3
TYPE_BY_LINK = {None: "linear", "logit": "logistic", "log": "poisson"}


def readable_model(plan: Plan, comparison: Comparison, tables: list[TableFit]) -> Readable:
    def loss(model: Tuned) -> float:
        return float(
            np.nan_to_num(metric_sign(plan.metric) * model.fold_scores().mean(), nan=1e300)
        )

    ranked = sorted((each for each in comparison.contenders if each.fit), key=loss)
    leader = ranked[0] if comparison.winner is comparison.baseline else comparison.winner
    own = next((each for each in tables if each.family is leader.family), None)
    setup, shape = leader.family.setup, leader.fitted().shape
    is_written = bool(setup.formula or setup.form) or shape == "curved"
    # Trees and blends have no scale of their own, so the best model that has one lends it.
    scaled = [each for each in ranked if each.fitted().shape != "flexible"]
    lender = scaled[0] if shape == "flexible" and scaled else leader
    response, is_bent = lender.candidate.response, shape != "linear"
    # A straight model wins a tie for its simplicity, which does not make each effect straight.
    is_bent |= setup.automatic and ranked[0].fitted().shape != "linear"
    # On a root's scale an effect has no one size, so it is read as a curve on the plain one.
    if lender.family.setup.transforms and response.transform not in (None, "log"):
        response, is_bent = response.plain, True
    # A rate is told in percent, since a difference per unit of exposure is too small to picture.
    if response.exposure and not is_written:
        linked = (each.candidate.response for each in scaled)
        response = next((each for each in linked if each.link == "log"), response)
    builder = Builder(plan, leader.candidate.recipe, response, is_written)
    builder = builder.narrowed().without_products().with_any_trend()
    suspected = [pair for each in ranked for pair in each.fitted().interactions()]
    curves, pairs = builder.bends(is_bent, suspected)
    if not (is_written or lender.family.setup.response.transform or (own and not setup.automatic)):
        builder, (curves, pairs) = on_likelier_scale(builder, (curves, pairs), is_bent, suspected)
        response = builder.response
    worth = builder.worth([*curves, *pairs])
    if is_written and own and not own.overstates:
        return Readable(worth, own)
    # Under a link, a fit may not settle, or may overstate; a plainer one still says something.
    for extras, scale in ([*curves, *pairs], response), ([], response), ([], response.plain):
        fitter = _Fitter(builder, leader, own, tables, scale, extras, is_bent)
        found = fitter.readable(worth)
        if found.table and not found.table.overstates:
            break
    return found


def _fitted_together(worth: Worth, nested: set[str]) -> list[list[str]]:
    """The columns of each fit without followers. Lesser sets share one, as there may be hundreds.

    Those with a `nested` column are compared between groups, and so share another.
    """
    sets = sorted(worth.sets, key=lambda each: -worth.losses[each[0]])
    within: list[str] = []
    between: list[str] = []
    for members in sets[SETS_FITTED_ALONE:]:
        if worth.followers.keys() & set(members):
            (between if nested & set(members) else within).extend(members)
    return [*sets[:SETS_FITTED_ALONE], within, between]


def _with_products(
    worth: Worth, followers: dict[str, list[str]], products: dict[str, list[str]]
) -> Worth:
    """Each moves with its factors and whatever moves those, and is ranked with the main one."""
    sets, followers = [list(each) for each in worth.sets], dict(followers)
    for product, factors in products.items():
        leaders = [name for name, each in followers.items() if set(each) & set(factors)]
        for name in dict.fromkeys([*factors, *leaders]):
            followers[name] = [*followers.get(name, []), product]
        main = max(factors, key=lambda name: worth.losses.get(name, 0))
        if not any(main in each for each in sets):
            sets.append([main])
        next(each for each in sets if main in each).append(product)
    followers = {name: each for name, each in followers.items() if each}
    return replace(worth, sets=sets, followers=followers)


@dataclass(frozen=True, eq=False)
class _Fitter:
    """Fits what the builder chose, to every row."""

    builder: Builder
    leader: Tuned
    own: TableFit | None  # the leader's table
    tables: list[TableFit]
    response: Response
    extras: list[Joint]
    is_bent: bool

    def readable(self, worth: Worth) -> Readable:
        copies, features = set(self.builder.copies), self.builder.recipe.features
        between = self._fit(copies, keeps_key=False)
        nested = [name for name in self.builder.plan.structure.nested if name in features]
        # Group means stand in for the key only beside straight terms.
        has_means = between and any(
            not isinstance(e, Joint) for e in between.candidate.recipe.extras
        )
        keeps_key = bool(nested and self.builder.key) and not (has_means and not self.extras)
        table = self._fit(copies, keeps_key) if keeps_key else between
        lean = dict.fromkeys(nested, between) if keeps_key else {}
        followers = {
            name: [e for e in each if e in copies] for name, each in worth.followers.items()
        }
        for members in _fitted_together(worth, set(nested) if keeps_key else set()):
            own = {name: worth.followers[name] for name in members if name in worth.followers}
            gone = {name for names in own.values() for name in names}
            is_within = keeps_key and not set(members) & set(nested)
            if gone - copies and (without := self._fit(copies | gone, is_within)):
                lean |= dict.fromkeys(members, without)
                followers |= own
        pairs = {frozenset(e.sources): e.sources for e in self.extras if len(e.sources) == 2}
        accounted_for = len(features) + len(self.builder.products)
        return Readable(
            worth=_with_products(worth, followers, self.builder.products),
            table=table,
            lean={name: each for name, each in lean.items() if each},
            curves=list(dict.fromkeys(e.sources[0] for e in self.extras if len(e.sources) == 1)),
            pairs=[(first, second) for first, second in pairs.values()],
            is_selected=accounted_for < len(self.leader.candidate.recipe.features),
        )

    def _fit(self, without: set[str], keeps_key: bool) -> TableFit | None:
        recipe = self.builder.recipe_with(self.extras, without, self.is_bent)
        if self.own and self.own.candidate.response.link == self.response.link:
            family, params = self.own.family, self.own.candidate.params
        else:
            kind = TYPE_BY_LINK[self.response.link]
            family = family_for(Setup(kind, kind, recipe, self.response))
            has_intercept = self.leader.candidate.params.get("fit_intercept", True)
            params = {} if has_intercept else {"fit_intercept": False}
        candidate, plan = Candidate(recipe, self.response, params), self.builder.plan
        return table_fit(family, candidate, plan, False, self.tables, keeps_key)
