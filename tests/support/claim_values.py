"""The value of a kernel's formula in floats, with none of the package's evaluators."""

import math


def value_of(x, point):
    if x.operation == "unknown":
        return float(point[x.name])
    values = [value_of(argument, point) for argument in x.arguments]
    meanings = {
        "sum": lambda: sum(v * n for v, n in zip(values, x.terms.values(), strict=True)),
        "product": lambda: math.prod(map(pow, values, map(float, x.factors.values()))),
        "exp": lambda: math.exp(*values),
        "log": lambda: math.log(*values),
        "max": lambda: max(values),
        "log-sum-exp": lambda: math.log(sum(map(math.exp, values))),
        "softmax": lambda: math.exp(values[0] - values[1]),
    }
    return meanings[x.operation]()
