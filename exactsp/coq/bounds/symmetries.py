"""The symmetries of a regret bound, for `Symmetry.v`, with what Coq would have to search for."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from exactsp.coq import NotCovered
from exactsp.coq.bounds.cases import write_choice
from exactsp.coq.convex import Convex, write_form
from exactsp.coq.text import listed
from exactsp.kernel.forms import Form, substitute
from exactsp.kernel.risk import Term
from exactsp.kernel.rules.descent.cases import Cases
from exactsp.kernel.rules.descent.problem import Pair
from exactsp.kernel.rules.descent.symmetry import Symmetry
from exactsp.kernel.symmetry import centred, unordered

MAX_ORDER = 1000

Images = Mapping[str, Form]  # of the unknowns


def write_numbers(numbers: Iterable[int]) -> str:
    return f"{listed(numbers)}%nat"


class Symmetries:
    def __init__(self, convex: Convex, cases: Cases) -> None:
        self.convex, self.problem, self.all = convex, cases.problem, cases.symmetries
        self.identity: Images = {name: {name: 1} for name in convex.numbers}
        self.first: dict[Hashable, int] = {}
        for k, term in enumerate(convex.terms):
            self.first.setdefault(self._standard(term, self.identity), k)

    def _after(self, images: Images) -> Callable[[Form], Form]:
        return lambda form: substitute(form, images, self.problem.meter)

    def _standard(self, term: Term, images: Images) -> Hashable:
        options = list(map(self._after(images), term.options))
        shifted = centred(options, self.problem.meter)[0] if term.atom.shifts else options
        return term.atom, unordered(shifted)

    def likes(self, images: Images) -> str:
        """A term that no loss uses need not be like any."""
        terms = self.convex.terms
        return write_numbers(self.first.get(self._standard(term, images), 0) for term in terms)

    def places(self, images: Images) -> str:
        if (link := self.problem.link) is None:
            return "[]"
        softmaxes = [list(map(self._after(images), options)) for options in link.softmaxes]
        places = link._replace(softmaxes=softmaxes).places(self.problem.terms, self.problem.meter)
        return listed(map(write_choice, places.values()))

    def _undoing(self, symmetry: Symmetry, there: Images) -> Images:
        """The map may have no inverse, but some power of it undoes its move of the truths."""
        back, move = self.identity, symmetry.structures
        for _ in range(MAX_ORDER):
            if all(y == image for y, image in move.items()):
                return back
            back = {name: self._after(there)(form) for name, form in back.items()}
            move = {y: symmetry.structures[image] for y, image in move.items()}
        raise NotCovered(f"a symmetry has an order above {MAX_ORDER:,}, the limit of Coq export")

    def _substitution(self, images: Images) -> str:
        forms = listed(write_form(form, self.convex.numbers) for form in images.values())
        return f"{{| images := {forms};\n    likes := {self.likes(images)} |}}"

    def written(self) -> Iterator[dict[str, str]]:
        truths, outputs = self.problem.space.structures, self.problem.outputs.structures
        known = self._after(self.identity)  # it drops names that the loss does not have
        for symmetry in self.all:
            there = {name: known(symmetry.unknowns(x)) for name, x in self.identity.items()}
            sources = {image: z for z, image in symmetry.outputs.items()}
            yield {
                "there": self._substitution(there),
                "back": self._substitution(self._undoing(symmetry, there)),
                "places_there": self.places(there),
                "on_truths": write_numbers(truths.index(symmetry.structures[y]) for y in truths),
                "on_outputs": write_numbers(outputs.index(sources[z]) for z in outputs),
            }

    def routes(self, proved: Iterable[Pair]) -> Iterator[str]:
        """For each pair, the last symmetry on a shortest way to it from one that is proved."""
        last, reached = dict.fromkeys(proved, 0), list(proved)
        for z, y in reached:
            for i, (_, _, move) in enumerate(self.all):
                if (pair := (move[z], move[y])) not in last:
                    last[pair] = i
                    reached.append(pair)
        outputs = self.problem.outputs.structures
        return (write_numbers(last.get((z, y), 0) for y in outputs) for z in outputs)
