"""How a prediction reads the model's probabilities."""

from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import LIKELIEST
from exactsp.kernel.link import Link, probability_name
from exactsp.kernel.spaces import Structure
from exactsp.render.document import Inline
from exactsp.render.formula import Formulas
from exactsp.render.typeset import apply, numbered

LEAST_RISK = (
    "The decoder takes the outputs of least expected cost under the softmax of the structures' "
    "scores."
)


def least_risk(setting: Setting) -> str:
    """What `minimum-risk` does in this setting. It is empty for another decoder."""
    if setting.decoder == LIKELIEST:
        return f"{LEAST_RISK} For exact match, those are the structures of highest score."
    if setting.decoder.by_risk and setting.decoder.by_marginal_sum:
        return f"{LEAST_RISK} For this cost, their parts have the largest sum of its marginals."
    return LEAST_RISK if setting.decoder.by_risk else ""


def equations(formulas: Formulas, link: Link) -> list[Inline]:
    """Each softmax π, and then the score σ of each output."""
    letters: dict[str, Inline] = {}
    rows = {i: [i + 1] if len(link.softmaxes) > 1 else [] for i in range(len(link.softmaxes))}
    for i, options in enumerate(link.softmaxes):
        for j in range(len(options)):
            letters[probability_name(i, j)] = numbered("π", *rows[i], j + 1)

    def softmax(i: int) -> Inline:
        options = formulas.options(link.softmaxes[i])
        return [numbered("π", *rows[i]), " = ", apply("softmax", options)]

    def score(z: Structure) -> Inline:
        return [
            "σ(",
            formulas.output(z),
            ") = ",
            formulas.affine(link.scores[z], letters.__getitem__),
        ]

    return formulas.some(list(rows), softmax) + formulas.some(list(link.scores), score)
