"""Symmetries of one risk."""

from collections.abc import Sequence

from exactsp.kernel.base import Json, limits
from exactsp.kernel.spaces import Space, Structure
from exactsp.prove import Undecided
from exactsp.prove.convex.model import RiskModel
from exactsp.prove.solvers.automorphisms import Graph


class RiskGraph(Graph):
    def __init__(self, model: RiskModel) -> None:
        super().__init__(model.names)
        self.outputs = {z: self.form("score", score) for z, score in model.scores.items()}
        self.tracked = len(self.labels)
        self.form("rest", model.rest)
        for term in model.terms:
            self.term(term)

    def symmetry(self, y: Structure, z: Structure, outputs: Space) -> Json | None:
        """One that turns the score of y into that of z, as evidence."""
        images = self.automorphism([(self.outputs[y], self.outputs[z])])
        if images is None:
            return None
        output_at = {node: output for output, node in self.outputs.items()}
        moves = [outputs.spell(output_at[images[node]]) for node in self.outputs.values()]
        return {"unknowns": self.unknowns(images), "outputs": moves}


def joining(
    model: RiskModel, outputs: Space, alike: Sequence[Structure], effort: int
) -> list[Json]:
    """Symmetries under which these outputs lie in one orbit, or none.

    `effort` bounds their number times that of the options, which the kernel must go through.
    """
    most = min(limits.MAX_SYMMETRIES, effort // (1 + len(model.options)))
    if not most or len(alike) < 2:
        return []
    graph, found = RiskGraph(model), list[Json]()
    place = {z: n for n, z in enumerate(model.scores)}
    orbit = [alike[0]]
    for z in alike:
        if z in orbit:
            continue
        try:
            symmetry = graph.symmetry(alike[0], z, outputs) if len(found) < most else None
        except Undecided:
            symmetry = None
        if symmetry is None:
            return []
        found.append(symmetry)
        for y in orbit:  # it grows
            images = {outputs.parse(each["outputs"][place[y]]) for each in found}
            orbit += images.difference(orbit)
    return [each["unknowns"] for each in found]
