"""Proof scripts: one function that serves as a pytest test, a program and a row of `paper`."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, overload

from exactsp.api.theorem import FalseClaim, Theorem
from exactsp.kernel.base import InputError
from exactsp.model.numbers import Numeric, exact
from exactsp.prove import Undecided
from exactsp.records import Derivation, Identity, Result

Step = Theorem | Derivation | Identity
Steps = Iterator[Step]


def same(what: str, derived: Any, stated: Any) -> Identity:
    """Raise `FalseClaim` unless the two are equal, exactly; dicts on the keys of `stated`."""
    import sympy as sp

    from exactsp.prove.symbolic.rational_functions import is_zero

    if isinstance(stated, Mapping):
        if not stated or any(key not in derived for key in stated):
            raise FalseClaim(f"{what}: the keys {list(stated)} are not all derived")
        checks = [same(f"{what}, at {key}", derived[key], x) for key, x in stated.items()]
        return Identity(what, any(check.by_sympy for check in checks))
    sides = [derived, stated]
    by_sympy = any(isinstance(x, sp.Basic) for x in sides)
    if isinstance(stated, bool) or not all(isinstance(x, sp.Expr | Numeric) for x in sides):
        equal = derived == stated
    else:
        a, b = (x if isinstance(x, sp.Expr) else sp.Rational(exact(x, what)) for x in sides)
        if a.has(sp.Float) or b.has(sp.Float):
            raise InputError(f"{what}: a SymPy Float is not exact; use sympy.Rational")
        equal = not a.has(sp.nan, sp.zoo) and (a == b or is_zero(sp.expand_log(a - b, factor=True)))
    if not equal:
        raise FalseClaim(f"{what}: derived {derived}, but the claim is {stated}")
    return Identity(what, by_sympy)


Test = Callable[[], None]


@overload
def proof(function: Callable[[], Steps], /) -> Test: ...
@overload
def proof(*, kind: str) -> Callable[[Callable[[], Steps]], Test]: ...
def proof(
    function: Callable[[], Steps] | None = None, /, *, kind: str = "theorem"
) -> Test | Callable[[Callable[[], Steps]], Test]:
    """Turn a function that yields its checked steps into a test. Its docstring is the claim."""

    def decorate(steps: Callable[[], Steps]) -> Test:
        def stated() -> Result:
            name = steps.__name__.removeprefix("test_").replace("_", "-")
            return Result(name, kind, inspect.getdoc(steps) or name)

        def attempt() -> Result:
            result = stated()
            try:
                for step in steps() or ():
                    if not isinstance(step, Step):
                        raise InputError("a proof yields theorems, derivations and exactsp.same")
                    result.steps.append(step.kernel if isinstance(step, Theorem) else step)
                if not result.steps:
                    raise FalseClaim("the proof yields no step")
            except (AssertionError, InputError, Undecided) as error:
                result.failure = error
            return result

        def test() -> None:
            if failure := attempt().failure:
                raise failure

        # Not functools.wraps: pytest would unwrap it, and refuse a generator.
        test.__name__ = test.__qualname__ = steps.__name__
        test.__doc__, test.__module__ = steps.__doc__, steps.__module__
        vars(test).update(attempt=attempt, stated=stated)
        return test

    return decorate if function is None else decorate(function)


def attempt(test: Test) -> Result:
    result: Result = vars(test)["attempt"]()
    return result


def stated(test: Test) -> Result:
    """The claim, without running its proof."""
    result: Result = vars(test)["stated"]()
    return result


def status(results: list[Result]) -> int:
    failures = [result.failure for result in results if result.failure]
    return 0 if not failures else 3 if all(isinstance(x, Undecided) for x in failures) else 1


def run(*tests: Test) -> None:
    """Run proofs as a program: print their steps, and exit with 1 if a claim is false."""
    from exactsp.render import console
    from exactsp.render.formats import terminal

    results = [attempt(test) for test in tests]
    for result in results:
        terminal.show(console.script(result))
    if status(results):
        sys.exit(status(results))
