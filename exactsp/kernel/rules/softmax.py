"""Risks that are made of log-sum-exps. All their optima share their softmaxes.

So where the softmaxes fix the prediction, one ray speaks for every optimum.
"""

from fractions import Fraction

from ..base import InputError, Json, Meter, Rational, fields, quote, require, scaled
from ..claim import Claim, Setting
from ..forms import ONE, Key
from ..link import Place
from ..losses import ConvexLoss
from ..losses.expansion import Expansion
from ..optima import Optima
from ..outcome import Prediction, Ranking, judge
from ..ray import expectation, read_shares, require_softmaxes
from ..risk import Block, Risk
from ..spaces import Structure
from .rule import Proved, Rule


class BySoftmaxes(Rule):
    def predict(self, setting: Setting, optima: Optima, evidence: Json, meter: Meter) -> Prediction:
        """On the whole of Y, or on a block of it."""
        raise NotImplementedError

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, (p,) = claim.setting, claim.distributions
        block = Block.whole(setting.space, p)
        optima = Optima(block, setting.loss.risk(block, setting.target, meter), evidence, meter)
        prediction = self.predict(setting, optima, evidence, meter)
        return Proved.of(judge(setting.target.bayes(p, meter), prediction), optima)


class Exact(BySoftmaxes):
    """A rational ray at which the risk is stationary. The risk is convex, so that is an optimum."""

    name, keys = "exact", ("u", "d")

    def admit(self, setting: Setting) -> None:
        require(setting.loss.softmaxes_rank, "it needs a loss whose softmaxes fix the prediction")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def predict(self, setting: Setting, optima: Optima, evidence: Json, meter: Meter) -> Prediction:
        scores = list(optima.leaders.values())
        products = dict(zip(optima.leaders, meter.monomials(optima.ray.u, scores), strict=True))
        (lead,) = optima.ray.rates(scores[:1], meter)
        ranking = Ranking("product", optima.block.slots, products, products, lead=lead)
        return Prediction(ranking.contenders(), rankings=[ranking])


class Enclosure(BySoftmaxes):
    """Where one softmax stands for each structure's score, its bounds rank them."""

    name, keys, optional = "enclosure", ("u", "d", "dual"), ("symmetries",)

    def admit(self, setting: Setting) -> None:
        require(setting.loss.readout, "it needs a loss with one softmax for each structure")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def predict(self, setting: Setting, optima: Optima, evidence: Json, meter: Meter) -> Prediction:
        readouts, low, high = setting.loss.readouts(optima.block), {}, {}
        for y in optima.leaders:
            at = readouts[y]
            low[y], high[y] = (at, at) if isinstance(at, Fraction) else optima.bounds(*at)
        ranking = Ranking(str(setting.loss.readout), optima.block.slots, low, high)
        possible = ranking.contenders()
        return Prediction(possible, optima.radius == 0 or optima.orbits.join(possible), [ranking])


class LeastLoss(BySoftmaxes):
    """Write each loss as −Σ ρ log q, and rank the structures by Π q^ρ."""

    name, keys, optional = "least-loss", ("u", "d", "factors"), ("dual",)

    def admit(self, setting: Setting) -> None:
        require(setting.decoder.by_loss, "it needs a decoder that takes the least loss")
        require(isinstance(setting.loss, ConvexLoss), "it needs a loss that the claim carries")

    def predict(self, setting: Setting, optima: Optima, evidence: Json, meter: Meter) -> Prediction:
        loss, block = setting.loss.expansion(setting.target, meter), optima.block
        require_softmaxes(loss.terms)
        factors = fields.array(evidence["factors"], "factors", len(block.structures))
        listed = zip(block.structures, factors, strict=True)
        exponents = {y: _exponents(loss, block, y, rows, meter) for y, rows in listed}
        # One power of all the products makes their exponents integers.
        power = meter.denominator([x for row in exponents.values() for x in row.values()])
        position = {k: n for n, k in enumerate(loss.used(block.p))}
        q_low: dict[Place, Rational] = {}
        q_high: dict[Place, Rational] = {}
        for k, j in {place for row in exponents.values() for place in row}:
            # A term outside the risk is free: its softmax may be anything.
            q_low[k, j], q_high[k, j] = optima.bounds(position[k], j) if k in position else (0, 1)
        low, high = {}, {}
        for y, row in exponents.items():
            whole = [{place: scaled(x, power) for place, x in row.items()}]
            (low[y],), (high[y],) = meter.monomials(q_low, whole), meter.monomials(q_high, whole)
        meter.comparisons([*low.values(), *high.values()])
        measure = "likelihood" if power == 1 else "likelihood-power"
        ranking = Ranking(measure, block.slots, low, high)
        possible = ranking.contenders()
        fixed = len(possible) == 1 or all(low[y] == high[y] for y in possible)
        return Prediction(possible, fixed, [ranking])


class ByLink(BySoftmaxes):
    """The scores are affine in the softmaxes, so bounds on those bound them."""

    name, keys, optional = "link", ("u", "d"), ("dual",)

    def admit(self, setting: Setting) -> None:
        require(setting.reads_probabilities, "it needs a prediction from probabilities")
        require(setting.loss.expands, "it needs a loss that is written out in atoms")

    def predict(self, setting: Setting, optima: Optima, evidence: Json, meter: Meter) -> Prediction:
        link = setting.link(optima.risk.scores, meter)
        bounds: dict[Key, tuple[Rational, Rational]] = {ONE: (1, 1)}
        for q, place in link.places(optima.risk.terms, meter).items():
            bounds[q] = optima.bounds(*place)
        scale = meter.denominator([x for pair in bounds.values() for x in pair])
        ends = {q: [scaled(x, scale) for x in pair] for q, pair in bounds.items()}
        low, high = {}, {}
        for z, score in link.scores.items():
            low[z] = meter.inner(score.values(), [ends[q][x < 0] for q, x in score.items()])
            high[z] = meter.inner(score.values(), [ends[q][x > 0] for q, x in score.items()])
        meter.comparisons([*low.values(), *high.values()])
        measure = "model-cost" if setting.decoder.by_risk else "link"
        ranking = Ranking(measure, range(setting.target.outputs.slots), low, high, scale)
        possible = ranking.contenders()
        # Outputs that tie only in a limit need not all be first anywhere near it.
        attained = optima.radius == 0 and all(map(all, optima.dual))
        return Prediction(possible, attained or len(possible) == 1, [ranking])


def _exponents(
    loss: Expansion, block: Block, y: Structure, rows: object, meter: Meter
) -> dict[Place, Fraction]:
    """Each α_k ρ_kj in exp(−loss) = Π q_kj^(α_k ρ_kj), from a ρ that is stationary for y alone."""
    weights, rest = loss.gold[y]
    own = Risk([loss.terms[k]._replace(weight=x) for k, x in weights.items()], rest, {})
    shares = read_shares(own, rows)
    if expectation(own, shares, meter):
        raise InputError(f"the factors of {quote(block.space.spell(y))} do not give its loss")
    exponents: dict[Place, Fraction] = {}
    for (k, alpha), row in zip(weights.items(), shares, strict=True):
        weighted = {(k, j): alpha * share for j, share in enumerate(row) if share}
        exponents.update(zip(weighted, meter.quotients(weighted.values(), sum(row)), strict=True))
    return exponents
