"""What was tried on a quantified question, in sentences. The kernel checks only the theorems."""

from collections.abc import Iterator

from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.intervals import Interval
from exactsp.notation import brief
from exactsp.records import Point, Survey
from exactsp.render.account import describe
from exactsp.render.document import plural


def case(point: Point) -> str:
    """Such as "size 3, with eta = 7/10"."""
    values = [f"{name} = {brief(x)}" for name, x in point.values.items()]
    values += [] if point.cost is None else ["a table of costs" if point.cost else "the 0-1 cost"]
    return f"size {point.size}" + (f", with {' and '.join(values)}" if values else "")


def reach(setting: Setting) -> str:
    """Such as "sizes 2 to 29, with eta in [0, 1/2)"."""
    least, most = setting.sizes or (setting.space.size, setting.space.size)
    sizes = f"size {least}" if least == most else f"every size from {least}"
    sizes += f" to {most:,}" if most and most != least else ""
    ranges = setting.quantifiers.parameters.items() if setting.quantifiers else ()
    within = " and ".join(f"{name} {_within(side)}" for name, side in ranges)
    return f"{sizes}, with {within}" if within else sizes


def _within(side: Interval) -> str:
    low, high = side
    if low == high:
        return f"= {brief(low.value)}"
    first = "-inf" if low.infinite else brief(low.value)
    last = "inf" if high.infinite else brief(high.value)
    return f"in {'(' if low.nudge else '['}{first}, {last}{')' if high.nudge else ']'}"


def describe_survey(survey: Survey) -> str:
    if survey.found and survey.fails:
        point, account = survey.found
        return f"It fails at {case(point)}. There: {describe(account)}"
    return " ".join(_sentences(survey))


def _sentences(survey: Survey) -> Iterator[str]:
    if survey.found:
        yield f"It ties at {case(survey.found[0])}, and no strict failure was found."
    if survey.proved:
        parts = "; for ".join(reach(theorem.claim.setting) for theorem in survey.proved)
        yield f"It is proved consistent for {parts}."
    if not survey.found:
        yield f"No proof of the whole claim was found: {survey.obstacle}."
    if survey.hunts:
        cases = len({repr(point) for point, _ in survey.hunts})
        largest = max(point.size for point, _ in survey.hunts)
        tried = f"{plural(survey.candidates, 'candidate')} in {plural(cases, 'case')}"
        yield f"The search tried {tried}, up to size {largest}."
    for point, error in survey.refusals[:1]:
        yield f"It could not ask about {case(point)}: {error}."
    if survey.interrupted:
        yield "It was interrupted."
