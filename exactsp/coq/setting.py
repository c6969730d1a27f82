"""A setting of one size, for a statement: its loss and scores as formulas, and its costs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from exactsp import families
from exactsp.coq import NotCovered, at_most
from exactsp.coq.formulas import Printer, Tree, real
from exactsp.coq.scope import Scope
from exactsp.coq.statement import paragraph, remarks
from exactsp.coq.text import filled, listed, rows
from exactsp.kernel.base import Meter
from exactsp.kernel.claim import Setting
from exactsp.kernel.forms import Form, unknowns
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG_SUM_EXP,
    MAX,
    PRODUCT,
    SOFTMAX,
    Formula,
    nodes_in,
)
from exactsp.kernel.formulas.reading import of_form
from exactsp.kernel.given import Conditions
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, FormulaLoss, general
from exactsp.kernel.losses.expansion import Expansion
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.targets import CostFormulas
from exactsp.notation import parts_of
from exactsp.render.formula import is_noisy
from exactsp.render.names import WHOLE, key_of, names_in

MAX_STRUCTURES, MAX_UNKNOWNS, MAX_CELLS, MAX_CONDITIONS = 125, 128, 4096, 32
LONG = 60  # characters of a formula that gets a name if it is used twice
RELATIONS = {"<=": "<=", "==": "="}


def require_small(space: Space) -> None:
    if families.larger_than(space, MAX_STRUCTURES):
        raise NotCovered(
            f"the space has more than {MAX_STRUCTURES} structures, the limit of Coq export"
        )


def _identifiers(names: Sequence[str], space: Space) -> list[str]:
    """After the author's names, unless two would then be alike."""
    if space.one_slot:
        names = [x.removeprefix(f"{space.slot_name(0)}=") for x in names]
    words = [re.findall(r"[^\W_]+|-", " ".join(map(str, key_of(x) or [x]))) for x in names]
    own = ["_".join(["w", *some]) for some in words]
    plain = all(re.fullmatch(r"w(_[A-Za-z0-9]+)+", x) and len(x) <= 30 for x in own)
    if plain and len(set(own)) == len(own):
        return own
    return [f"w{i}" for i in range(len(names))]


def _in_order(formulas: Iterable[Formula]) -> Iterator[Formula]:
    """Each node after its arguments."""
    nodes = dict.fromkeys(node for formula in formulas for node in nodes_in(formula))
    return iter(sorted(nodes, key=lambda node: node.depth))


class Posed:
    """The unknowns are numbered, and so are the truths and the outputs, in their spaces' order."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.meter = setting, Meter()
        self.meter.running = False  # the kernel has counted this work
        self.truths, self.outputs = setting.space, setting.target.outputs
        loss, decoder = setting.loss, setting.decoder
        if not loss.expands and not isinstance(loss, FormulaLoss):
            raise NotCovered("the claim has the loss only for the structures that occur")
        if not setting.has_formulas:
            name = "least-loss" if decoder.by_loss else decoder.name
            raise NotCovered(f"the decoder is {name}, which Coq export does not cover")
        self._require_small()
        self.expansion: Expansion | None = None
        self.seen: Mapping[Structure, Formula]  # the loss before any noise
        if isinstance(loss, FormulaLoss):
            self.formulation, self.seen = setting.formulation(self.meter), loss.seen
        else:
            self.expansion = loss.expansion(setting.target, self.meter)
            self.formulation = self._formulated(self.expansion)
            self.seen = self.formulation.gold
        self.unknowns = self._unknowns()
        at_most(len(self.unknowns), MAX_UNKNOWNS, "unknowns")

    def _require_small(self) -> None:
        setting = self.setting
        for space in (self.truths, self.outputs):
            require_small(space)
        truths, outputs = len(self.truths.structures), len(self.outputs.structures)
        cells = 0 if setting.target.exact_match else truths * outputs
        cells += truths**2 if is_noisy(setting) else 0
        at_most(cells, MAX_CELLS, "entries in its tables of costs and noise")
        if isinstance(setting.given, Conditions):
            at_most(len(setting.given.facts), MAX_CONDITIONS, "conditions")

    def _formulated(self, whole: Expansion) -> general.Formulation:
        """Before any noise. Inner unknowns count as the others do."""
        loss = self.setting.loss
        gold = loss.seen if isinstance(loss, ConvexLoss) else whole.gold
        found = general.formulated(whole._replace(gold=gold, inner=()), self.meter)
        if self.setting.reads_probabilities:
            return general.by_link(found, self.setting.link(whole.scores, self.meter))
        return found

    def _unknowns(self) -> list[str]:
        terms: list[Term] = [*self.formulation.constraints]
        forms: list[Form] = []
        if whole := self.expansion:
            terms += whole.terms
            forms += [rest for _, rest in whole.gold.values()]
            if self.setting.reads_probabilities:
                link = self.setting.link(whole.scores, self.meter)
                forms += [option for options in link.softmaxes for option in options]
        forms += [option for term in terms for option in term.options]
        formulas = [*self.formulation.scores.values(), *self.seen.values()]
        names = [node.name for formula in formulas for node in nodes_in(formula) if node.name]
        names += [name for form in forms for name in unknowns(form)]
        parameters = Scope(self.setting).parameters
        return [name for name in dict.fromkeys(names) if name not in parameters]

    def formula(self, form: Form) -> Formula:
        return of_form(self.formulation.algebra, form)

    def printer(self) -> Printer:
        """For a proof. What it prints is the statement's term, once definitions are unfolded."""
        entries = {name: f"(w {i}%nat)" for i, name in enumerate(self.unknowns)}
        return Printer(entries | Scope(self.setting, proof=True).names)

    def _table(
        self, space: Space, formulas: Mapping[Structure, Formula], show: Printer
    ) -> tuple[list[tuple[str, str]], str]:
        """The long formulas that several entries share, and the entries."""
        nodes, shared = list(_in_order(formulas.values())), list[tuple[str, str]]()
        uses = Counter(x for node in nodes for x in node.arguments)
        for node in nodes:
            deep = node.depth > 3 and node.operation != PRODUCT  # its name would regroup factors
            if node.operation in (EXP, MAX, LOG_SUM_EXP, SOFTMAX) or deep:
                pool_only = node.operation == LOG_SUM_EXP and not any(
                    node in other.arguments and other.operation != SOFTMAX for other in nodes
                )
                if uses[node] > 1 and not pool_only and len(text := show(node)) > LONG:
                    shared.append((f"t{len(shared) + 1}", text))
                    show.shared[node] = Tree(shared[-1][0])
        name = names_in(self.setting).show
        entries = [(show(formulas[y]), name(space.spell(y), WHOLE)) for y in space.structures]
        return shared, rows(entries)

    def _matrix(self, cells: Iterable[Iterable[object]]) -> str:
        name, space = names_in(self.setting).show, self.truths
        notes = (name(space.spell(y), WHOLE) for y in space.structures)
        return rows(zip(map(listed, cells), notes, strict=True))

    def _costs(self, show: Printer) -> str:
        target, truths = self.setting.target, self.truths.structures
        if target.exact_match:
            return ""
        if isinstance(target, CostFormulas):
            return self._matrix(map(show, target.rows[y].values()) for y in truths)
        return self._matrix(map(real, row.values()) for row in target.costs(truths, self.meter))

    def noise(self, show: Printer) -> list[list[Tree]]:
        """For each truth, the chance of each label that is seen. It is empty without noise."""
        loss, truths = self.setting.loss, self.truths.structures
        if isinstance(loss, FormulaLoss) and loss.channel:
            channel = [loss.channel[y] for y in truths]
            return [[show.tree(x[s]) if s in x else real(0) for s in truths] for x in channel]
        if isinstance(loss, CarriedLoss) and (noise := loss.noise):
            return [[real(noise[y][s]) for s in truths] for y in truths]
        return []

    def _remarks(self, identifiers: Mapping[str, str]) -> Iterator[str]:
        name, whole = names_in(self.setting).show, self.expansion
        if self.unknowns and "_" not in identifiers[self.unknowns[0]]:
            pairs = (f"{identifiers[x]} is {name(x, WHOLE)}" for x in self.unknowns)
            yield f"The unknowns: {', '.join(pairs)}."
        if whole and whole.inner:
            inner = ", ".join(identifiers[x] for x in whole.inner)
            yield f"The loss is the least value over {inner}, which count as unknowns here."
        if self.setting.loss.token_wise and len(self.unknowns) < len(parts_of(self.truths)):
            yield "Values that no structure has are left out. They add nothing to the least risk."
        yield from remarks(self.setting)

    def text(self) -> str:
        """It defines `setting`."""
        scope = Scope(self.setting)
        identifiers = dict(
            zip(self.unknowns, _identifiers(self.unknowns, self.truths), strict=True)
        )
        names = identifiers | scope.names
        own = f"({' '.join(identifiers.values())} : R)" if identifiers else ""
        noise, show = self.noise(Printer(names)), Printer(names)
        losses = self._table(self.truths, self.seen, Printer(names))
        scores = self._table(self.outputs, self.formulation.scores, Printer(names))
        return filled(
            "setting.v",
            remarks=map(paragraph, self._remarks(identifiers)),
            tables=[
                ("losses", f"For each {'label that is seen' if noise else 'truth'}.", *losses),
                ("scores", "For each output. The highest is predicted.", *scores),
            ],
            binders=" ".join([*scope.binders, own]),
            parameters="".join(f"{binder} " for binder in scope.binders),
            applied=scope.applied,
            unknowns=own,
            arguments=[f"(w {i}%nat)" for i in range(len(identifiers))],
            constraints=[
                f"{show(self.formula(option))} {RELATIONS[term.atom.name]} 0"
                for term in self.formulation.constraints
                for option in term.options
            ],
            costs=self._costs(show),
            noise=noise and self._matrix(noise),
            truths=len(self.truths.structures),
            outputs=len(self.outputs.structures),
        )
