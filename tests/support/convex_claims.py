"""The pieces of a convex loss, as a claim spells them."""


def form(offset=0, **scores):
    return {"scores": {name: str(x) for name, x in scores.items()}, "offset": str(offset)}


def term(atom, *options):
    return {"atom": atom, "options": list(options)}


def gold(*terms, **linear):
    return {"terms": [[k, "1"] for k in terms], "linear": linear, "constant": "0"}


def loss(terms, a=None, b=None, **more):
    """By default the first term is the loss for a, and the second that for b."""
    golds, scores = {"a": a or gold(0), "b": b or gold(1)}, {"a": form(u=1), "b": form(u=-1)}
    return {"name": "own", "form": "convex", "terms": terms, "gold": golds, "scores": scores} | more


def margin(atom, offset, *others, **more):
    """F(offset − u) for a, and F(offset + u) for b."""
    return loss([term(atom, *others, form(offset, u=side)) for side in (-1, 1)], **more)
