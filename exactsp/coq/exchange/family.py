"""A loss that is one formula for every size: its statement, and its proof by exchange."""

from collections.abc import Iterator
from typing import cast

from exactsp.coq.exchange.contest import ONE, TWO, ZERO, Contest
from exactsp.coq.formulas import Printer, Tree, node
from exactsp.coq.scope import Scope
from exactsp.coq.statement import paragraph, remarks, stated
from exactsp.coq.text import filled
from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.losses import FamilyLoss
from exactsp.kernel.quantifiers import COST, X
from exactsp.kernel.rules.exchange.signs import FREE, PAIRS
from exactsp.kernel.verify import Theorem


def _scaled(loss: FamilyLoss, show: Printer, score: Tree) -> Tree:
    return score if loss.scale.number == 1 else node("*", show.tree(loss.scale), score)


def _parts(setting: Setting, count: str) -> Iterator[str]:
    """Those of the gold class, of its rivals and of all classes, unless they are 0."""
    loss, y, j = cast(FamilyLoss, setting.loss), Tree("y"), Tree("j")
    letter = "x" if loss.over != FREE.name else "w" if loss.scale.number == 1 else "v"
    cost = Tree("(if Nat.eqb y j then 0 else 1)")
    if setting.target.stands_for_all:
        cost = node("costs", y, j)

    def at(formula: Formula, index: Tree) -> str:
        show = Printer(Scope(setting).names)
        show.shared = {loss.box.unknown(X): node(letter, index), loss.box.unknown(COST): cost}
        return show(formula)

    if loss.gold.terms:
        yield at(loss.gold, y)
    if loss.rival.terms:
        yield f"sum_below {count} (fun j => if Nat.eqb j y then 0 else {at(loss.rival, j)})"
    if loss.each.terms:
        yield f"sum_below {count} (fun j => {at(loss.each, j)})"


def setting_text(setting: Setting) -> str:
    """It defines `setting`, from the claim alone."""
    loss, scope = cast(FamilyLoss, setting.loss), Scope(setting)
    show, labels = Printer(scope.names), not setting.space.one_slot
    count = "2" if labels else "k"
    return filled(
        "family_setting.v",
        remarks=map(paragraph, remarks(setting)),
        binders=" ".join(scope.binders),
        variables=" ".join(scope.variables),
        labels=labels,
        any_cost=setting.target.stands_for_all,
        count=count,
        over=loss.over,
        scaled=loss.scale.number != 1 and _scaled(loss, show, node("w", Tree("j"))),
        parts=list(_parts(setting, count)),
        flip=loss.flip and show(loss.flip),
    )


def _equalities(contest: Contest, loss: FamilyLoss, noise: tuple[Tree, Tree] | None) -> str:
    """That the kernel's f and g are made of the claim's three functions."""
    x, cost, equal = Tree(X), Tree(COST), contest.lemmas.equal
    f, g = (contest.at(function, x=x) for function in (contest.signs.f, contest.signs.g))
    sides = {X: contest.signs.over.each}
    if contest.signs.over is PAIRS:
        return ""
    if contest.claim.setting.target.stands_for_all:
        mixed = node("+", node("*", node("-", ONE, cost), f), node("*", cost, g))
        each = contest.at(loss.each, x=x, cost=cost)
        return equal("affine", each, mixed, sides | {COST: loss.box.sides[COST]})
    right = node("+", contest.at(loss.gold, x=x), contest.at(loss.each, x=x, cost=ZERO))
    wrong = node("+", contest.at(loss.rival, x=x), contest.at(loss.each, x=x, cost=ONE))
    if noise:
        flip, share = noise
        right, wrong = (
            node("+", right, node("*", flip, node("-", wrong, right))),
            node("+", wrong, node("*", share, node("-", right, wrong))),
        )
    return equal("f_is", f, right, sides) + equal("g_is", g, wrong, sides)


def export(theorem: Theorem) -> tuple[str, str]:
    setting, contest = theorem.claim.setting, Contest(theorem)
    loss, show, labels = cast(FamilyLoss, setting.loss), contest.show, not setting.space.one_slot
    size = TWO if labels else Tree("(INR k)")
    rivals, flip, share = node("-", size, ONE), None, None
    if loss.flip:
        flip = show.tree(loss.flip)
        share = flip if labels else node("/", flip, rivals)
    total = ZERO if setting.target.stands_for_all else rivals
    functions = {"gold": loss.gold, "rival": loss.rival, "each": loss.each}
    facts = contest.lemmas.sign("scale_sign", loss.scale, strict=True)
    facts += _equalities(contest, loss, (flip, share) if flip and share else None)
    proof = contest.proof(
        "family.v",
        size,
        [(ONE, ONE, total)],
        theory="Families",
        labels=labels,
        count="2" if labels else "k",
        stretch=_scaled(loss, show, Tree("u")),
        **{name: contest.at(x, x=Tree(X), cost=Tree(COST)) for name, x in functions.items()},
        absent=[name for name, x in functions.items() if not x.terms],
        formula=contest.scope.applied("Claim.formula"),
        costs="costs" if setting.target.stands_for_all else "zero_one",
        facts=facts,
        flip=flip,
        share=share,
        total=total,
    )
    return stated(theorem, setting_text(setting), given=False), proof
