"""A library's samplers: which function serves each dtype, and a draw from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Callable

from ..errors import Invalid, Unsupported
from ..listing import Listing
from ..operations import OPS, Operation
from ..wire import Array, Shape
from .failures import refusals
from .numbers import Numbers
from .samplers import Sampler
from .signatures import Function
from .trials import Trial, best_trial, ways_to_call

# Under `laws`, every backend must accept this uniform, and a randint up to this bound.
_USUAL_UNIFORM = {"low": -3.0, "high": 5.5}
_USUAL_HIGH = 120


class Drawing:
    def __init__(
        self,
        source: object,
        example_key: Any,
        new_key: Callable[[], Any],
        listing: Listing,
        under_laws: bool,
    ) -> None:
        self._source, self._example_key, self._new_key = source, example_key, new_key
        self._listing, self._under_laws = listing, under_laws
        self._samplers: dict[tuple[str, str], Sampler] = {}
        self.gives_arrays = True

    @property
    def gives_pairs(self) -> bool:
        return any(sampler.values_at is not None for sampler in self._samplers.values())

    def try_out(self, functions: list[Function], declared: Sequence[str] | None) -> Trial:
        """`functions` are the ways to call one function."""
        dtypes = declared or functions[0].op.dtypes
        is_randint = self._under_laws and functions[0].op.name == "randint"
        likely = ["i64"] if is_randint else self._listing.ops.get("uniform", [])
        ways = ways_to_call(functions, self._source, self._example_key, dtypes)
        trials = (Trial(way, dtypes, self._new_key, likely) for way in ways)
        return best_trial(trials, has_choice_of_keywords=len(functions) > 1)

    def add(self, op: str, trials: Iterable[Trial], declared: Sequence[str] | None) -> None:
        """The first function is the sampler. The others fill in the dtypes that it lacks."""
        first, *others = trials
        for dtype, reason in (dict.fromkeys(declared, "") if declared else first.reasons()).items():
            lacks = first.reasons().get(dtype)
            trial = next((each for each in others if lacks and dtype in each.served), first)
            if reason and trial is first:
                self._listing.leave_out(op, dtype, reason)
                continue
            self._samplers[op, dtype] = trial.sampler
            self._listing.add(op, dtype, failed=not declared and dtype not in trial.served)
            self.gives_arrays &= trial.gives_arrays

    def found(self, op: str) -> str:
        """Each function, with the dtypes that it serves."""
        dtypes: dict[str, list[str]] = {}
        for (each, dtype), sampler in self._samplers.items():
            if each == op:
                dtypes.setdefault(sampler.function.name, []).append(dtype)
        return "; ".join(
            f"{op if name == op else f'{op} (as {name})'} in {', '.join(served)}"
            for name, served in dtypes.items()
        )

    def remarks(self) -> list[str]:
        """What is computed on the library's behalf."""
        functions = [sampler.function for sampler in self._samplers.values() if self._under_laws]
        remarks = [
            f"{function.name} takes no bounds, so conform scales its values to [-3, 5.5) for the "
            "cases that need that, and skips other bounds."
            if function.op.name == "uniform"
            else f"{function.name} takes no low, so conform adds it within [0, {_USUAL_HIGH}), and "
            "skips other ranges that have one."
            for function in functions
            if function.op.name in ("uniform", "randint") and not function.parameter("low")
        ]
        return list(dict.fromkeys(remarks))

    def draw(
        self, operation: Operation, key: Any, shape: Shape, arguments: dict[str, Any]
    ) -> tuple[Array, Any]:
        """The output, and the next key if the sampler returns one. `shape` is the sampler's."""
        sampler, dtype = self._samplers[operation.op, operation.dtype], operation.dtype
        given, convert = self._stand_in(sampler.function, arguments)
        with refusals():
            result = sampler.call(key, shape, dtype, given)
        values, next_key = sampler.unpair(result)
        numbers = sampler.read(values, operation.shape)
        words = sampler.words(numbers, dtype)
        if convert:
            words = Numbers(numbers.shape, dtype, words.data).mapped(convert).words(dtype)
        return Array(dtype, numbers.shape, words), next_key

    def _stand_in(
        self, function: Function, arguments: dict[str, Any]
    ) -> tuple[dict[str, Any], Callable[[Any], Any] | None]:
        """Arguments that the function can take, and what then makes each value the request's."""
        problem = function.lacks(arguments)
        if not problem:
            return arguments, None
        if not self._under_laws:
            raise Unsupported(problem)
        op = function.op.name
        if op == "uniform" and arguments == _USUAL_UNIFORM:
            low, high = arguments["low"], arguments["high"]
            unit = {each.name: each.example for each in OPS[op].parameters}
            return unit, lambda value: low + (high - low) * value
        if op == "randint" and 0 <= arguments["low"] < arguments["high"] <= _USUAL_HIGH:
            low, high = arguments["low"], arguments["high"]
            return {"low": 0, "high": high - low}, lambda value: low + value
        raise Invalid(problem)
