"""Following a call, one real operation after another. What cannot be followed is refused."""

import linecache
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import numpy as np
import torch
from torch._decomp import decomposition_table
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from exactsp.kernel.base import InputError, require
from exactsp.model.expression import Expression
from exactsp.model.graph import Node, nodes_of
from exactsp.model.torch import cells, rules
from exactsp.model.torch.cells import Branch, Cell, Refusal
from exactsp.model.torch.memory import Memory
from exactsp.model.torch.rules import Cells
from exactsp.model.torch.signs import Signs

TAKES_OUT = "it takes a number or a truth value out of the scores, as .item() and `if` do"
CHOOSES = "it compares a score, and the result is no maximum, minimum, abs or clamp"
INDEXES = "an index or a shape depends on a score"
UNKNOWN = "no formula is known for this operation on scores"
REASONS = {
    **dict.fromkeys(("_local_scalar_dense", "is_nonzero", "equal", "allclose"), TAKES_OUT),
    **dict.fromkeys(("argmax", "argmin", "sort", "topk", "nonzero", "_unique2"), INDEXES),
}
# These reach the numbers of a tensor without an ATen operation.
ESCAPES = {
    *("tolist", "numpy", "__array__", "__dlpack__", "__reduce_ex__", "__deepcopy__"),
    *("item", "__float__", "__int__", "__index__", "__complex__", "__bool__"),
    *("data_ptr", "storage", "untyped_storage", "apply_", "map_", "map2_"),
}
FROM_LISTS = {"tensor", "as_tensor", "asarray", "new_tensor", "new"}


def tensors_in(x: object) -> Iterator[torch.Tensor]:
    if isinstance(x, torch.Tensor):
        yield x
    elif isinstance(x, list | tuple):
        for item in x:
            yield from tensors_in(item)


def is_users(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] not in (
        "torch",
        "exactsp",
        "numpy",
    )


def place(frames: list[tuple[FrameType, int]]) -> str:
    """The innermost of the user's lines, and the outermost if it is in another file."""
    lines = [(frame.f_code.co_filename, n) for frame, n in frames if is_users(frame)]
    if not lines:
        return ""
    file, n = lines[-1]
    text = linecache.getline(file, n).strip()[:120]
    found = f" at {Path(file).name}, line {n}" + (f" (`{text}`)" if text else "")
    if lines[0][0] != file:
        found += f", called from {Path(lines[0][0]).name}, line {lines[0][1]}"
    return found


@cache
def _name(operation: Any) -> str:
    name: str = operation.overloadpacket.__name__
    return name.removesuffix("_") if operation.namespace == "aten" else str(operation)


@cache
def _is_composite(operation: Any) -> bool:
    return bool(operation.has_kernel_for_dispatch_key(torch.DispatchKey.CompositeImplicitAutograd))


def _by_name(operation: Any, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    schema = operation._schema.arguments  # noqa: SLF001
    named = {x.name: x.default_value for x in schema}
    return named | dict(zip(named, args, strict=False)) | kwargs


@cache
def _written(operation: Any) -> list[str]:
    schema = operation._schema.arguments  # noqa: SLF001
    return [x.name for x in schema if x.alias_info and x.alias_info.is_write]


class Tracer(TorchDispatchMode):
    """Arithmetic on constants is followed too while it is exact, since floats would round it."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or else the compiler is imported, which takes seconds

    def __init__(self, caller: FrameType, scores: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call,unused-ignore]
        self.memory = Memory()
        self.refusal: Refusal | None = None  # the first, since the user's code may catch it
        self.operations: set[str] = set()
        self._caller, self._most_constants = caller, 4 * scores + 256
        self._signs = Signs()
        self._placed: set[Node] = set()

    def _frames(self) -> list[tuple[FrameType, int]]:
        frames = []
        frame: FrameType | None = sys._getframe()  # noqa: SLF001
        while frame and frame is not self._caller:
            frames.append((frame, frame.f_lineno))
            frame = frame.f_back
        return frames[::-1]

    def _message(self, operation: str, reason: object) -> str:
        return f"cannot follow `{operation}`{place(self._frames())}: {reason}"

    def refuse(self, operation: str, reason: object) -> NoReturn:
        if not isinstance(reason, Refusal):
            reason = Refusal(self._message(operation, reason))
        self.refusal = self.refusal or reason
        raise reason from None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        try:
            with torch._C.DisableTorchFunction():  # noqa: SLF001
                return self._follow(func, args, kwargs or {})
        except InputError as error:
            self.refuse(_name(func).replace("_local_scalar_dense", "item"), error)

    def _follow(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if _is_composite(operation):  # only inside a decomposition, or in inference mode
            with self:
                return operation.decompose(*args, **kwargs)
        name, memory = _name(operation), self.memory
        named = _by_name(operation, args, kwargs)
        self.operations.add(name)
        if name == "lift_fresh":  # as from torch.tensor
            memory.adopt(args[0])
        self._screen(operation, named)
        unread = {"out", "self"} if name in rules.SHAPED else {"out"}
        inputs = list(tensors_in([x for key, x in named.items() if key not in unread]))
        scored = any(map(memory.is_scored, inputs))
        if operation.is_view or name == "_unsafe_view" or torch.Tag.inplace_view in operation.tags:
            if any(map(memory.has_cells, inputs)):
                recasts = operation is torch.ops.aten.view.dtype
                require(not recasts and name not in ("set", "resize", "_neg_view"), UNKNOWN)
            return operation(*args, **kwargs)

        if not _written(operation):
            result = operation(*args, **kwargs)  # first, so that PyTorch reports its own errors
            found = self._cells(operation, named, inputs, scored=scored)
        else:
            found = self._cells(operation, named, inputs, scored=scored)
            result = operation(*args, **kwargs)
        outputs = list(tensors_in([result, [named[key] for key in _written(operation)]]))
        for i, output in enumerate({id(x): x for x in outputs}.values()):
            memory.adopt(output)
            if i < len(found):
                self._store(output, found[i], scored=scored, is_cast=name in ("_to_copy", "copy"))
            elif scored:
                memory.write(output, Branch(self._message(name, INDEXES)), scored=True)
            elif memory.has_cells(output):
                memory.write(output, None, scored=False)
        return result

    def _screen(self, operation: Any, named: dict[str, Any]) -> None:
        require(torch.Tag.nondeterministic_seeded not in operation.tags, "it is random")
        for x in tensors_in(list(named.values())):
            require(x.layout == torch.strided, "it has a sparse tensor")
            require(
                self.memory.owns(x) or not x.requires_grad,
                "it reads a tensor that is trained too, so the loss changes during training; "
                "to ask about its present value, call requires_grad_(False) on it",
            )
        reshapes = torch.Tag.inplace_view in operation.tags
        if not (reshapes and named["self"]._is_view()):  # noqa: SLF001
            require(
                all(map(self.memory.owns, tensors_in([named[x] for x in _written(operation)]))),
                "it changes a tensor that outlives the call, so it keeps state between calls",
            )

    def _cells(
        self, operation: Any, named: dict[str, Any], inputs: list[torch.Tensor], *, scored: bool
    ) -> list[Cells]:
        """For the first outputs. With none, the outputs are constants, and are read when used."""
        name = _name(operation)
        if scored and name in rules.FUSED:
            if name == "nll_loss_forward":  # the same, but for a check of shapes that loads SymPy
                operation = torch.ops.aten.nll_loss2d_forward.default
            with self:
                results = decomposition_table[operation](*named.values())
            return [self.memory.read(x) for x in tensors_in(results)]
        if scored:
            return [self._apply(operation, named)]
        if name not in rules.RULES and name not in rules.MOVES:
            return []
        if any(x.numel() > self._most_constants for x in inputs):
            return []
        only_moves = name in rules.MOVES or name in ("clone", "_to_copy", "copy")
        if only_moves and not any(map(self.memory.has_cells, inputs)):
            return []
        try:
            return [self._apply(operation, named)]
        except InputError:
            return []

    def _apply(self, operation: Any, named: dict[str, Any]) -> Cells:
        name, read = _name(operation), self.memory.read
        if name == "index_put" and _fills_mask(named):
            return rules.choose(
                read(named["indices"][0]), read(named["values"]), read(named["self"])
            )
        if name in rules.MOVES:
            return self._moved(operation, named)
        if name in ("isnan", "isinf"):  # a formula that is defined is finite
            zeros = rules.multiply(rules.each(cells.formula, read(named["self"])), 0)
            refusal = self._message(name, "the formula may be undefined")
            return rules.each(lambda x: self._compared("ne", x, refusal), zeros)
        if name in rules.COMPARISONS:
            differences = rules.subtract(read(named["self"]), read(named["other"]))
            refusal = self._message(name, CHOOSES)
            return rules.each(lambda x: self._compared(name, x, refusal), differences)
        require(name in rules.RULES, REASONS.get(name, UNKNOWN))
        function, reads = rules.RULES[name]
        return function(**{key: read(named[key]) for key in reads if key in named})

    def _compared(self, name: str, difference: Cell, refusal: str) -> Cell:
        holds, signs = rules.COMPARISONS[name], self._signs(difference)
        if signs <= holds or not signs & holds:
            return int(signs <= holds)
        if name in ("eq", "ne"):
            return Branch(refusal)
        test = difference if name in ("gt", "le") else cells.multiply(difference, -1)
        return Branch(refusal, test, int(0 not in holds), int(0 in holds))

    def _moved(self, operation: Any, named: dict[str, Any]) -> Cells:
        require(not (named.get("accumulate") or named.get("reduce") or "out" in named), UNKNOWN)
        table: list[Cell] = [0]

        def positions(x: Any) -> Any:
            if isinstance(x, list | tuple):
                return [positions(item) for item in x]
            start = len(table)
            table.extend(rules.array(self.memory.read(x)).flat)
            if not isinstance(x, torch.Tensor):
                return start
            return torch.arange(start, len(table), device=x.device).reshape(x.shape)

        indices = tensors_in([x for key, x in named.items() if key not in rules.MOVED])
        require(not any(map(self.memory.is_scored, indices)), INDEXES)
        moved = operation(**{k: positions(x) if k in rules.MOVED else x for k, x in named.items()})
        return np.fromiter(table, object)[moved.numpy(force=True)]

    def _store(self, output: torch.Tensor, found: Cells, *, scored: bool, is_cast: bool) -> None:
        found = rules.array(found)
        formulas = [x.expand() for x in found.flat if isinstance(x, Expression)]
        is_wide = output.dtype in (torch.float32, torch.float64)
        if not scored:
            if is_wide and not any(x.nodes for x in formulas):
                self.memory.write(output, found, scored=False)
            elif self.memory.has_cells(output):
                self.memory.write(output, None, scored=False)
            return
        if not is_wide:
            is_mask = output.dtype == torch.bool and all(map(_is_truth, found.flat))
            verb = "casts a score to" if is_cast else "computes with scores in"
            require(is_mask, f"it {verb} {output.dtype}, which rounds")
            if not any(isinstance(x, Branch) for x in found.flat):
                output.copy_(torch.as_tensor(np.broadcast_to(found, output.shape).astype(bool)))
                scored = False
        self.memory.write(output, found, scored=scored)
        frames = [frame for frame, _ in self._frames() if is_users(frame)]
        for x in formulas:  # a later refusal of a node should quote the user's code, not a rule
            for node in nodes_of(x, self._placed):
                self._placed.add(node)
                if not node.is_atom:
                    node.origin = (frames[-1].f_code, frames[-1].f_lasti) if frames else None


def _is_truth(x: Cell) -> bool:
    sides = (x.above, x.below) if isinstance(x, Branch) else (x,)
    return all(cells.is_rational(side) and side in (0, 1) for side in sides)


def _fills_mask(named: dict[str, Any]) -> bool:
    """As in x[x < 0] = 0."""
    mask, *others = named["indices"]
    is_mask = mask is not None and mask.dtype == torch.bool and mask.shape == named["self"].shape
    return is_mask and not others and not named["accumulate"] and not named["values"].ndim


class Escapes(TorchFunctionMode):
    """Refuses the ways out of a tensor that the dispatcher does not see."""

    def __init__(self, tracer: Tracer) -> None:
        super().__init__()
        self.tracer = tracer

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name in ESCAPES or name in FROM_LISTS:
            given = [
                x
                for x in (*args, *kwargs.values())
                if name in ESCAPES or isinstance(x, list | tuple)
            ]
            if any(map(self.tracer.memory.is_scored, tensors_in(given))):
                cure = "; use torch.stack" if name in FROM_LISTS else ""
                self.tracer.refuse(name.strip("_"), TAKES_OUT + cure)
        return func(*args, **kwargs)
