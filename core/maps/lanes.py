"""A numba type that holds sixteen float32 values, so that a kernel can work on sixteen units at once.

numba vectorises only innermost loops, which leaves a map's short loops several times too slow.
LLVM turns this type into whatever vector instructions the processor has. A plain number given in
place of lanes stands for that number in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

WIDTH = 16

intrinsic: Any = extending.intrinsic  # its type hints miss that callers leave out the first argument

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)
_FLAGS = ("contract", "nnan", "nsz")


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = Lanes()


def _call(builder: Any, name: str, result: Any, *arguments: Any, flags: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, fastmath=flags)


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation that hands `emit` every argument as lanes."""

    def widened(context: Any, builder: Any, value: Any, kind: Any) -> Any:
        if kind == _LANES:
            return value
        first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))

    return lambda context, builder, signature, values: emit(
        builder, *(widened(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
    )


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return _LANES(a, b), _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FLAGS))

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def filled(typing: Any, value: Any) -> Any:
    return _LANES(value), _lanewise(lambda builder, value: value)


@intrinsic
def root(typing: Any, a: Any) -> Any:
    return _LANES(a), _lanewise(lambda builder, a: _call(builder, f"llvm.sqrt.v{WIDTH}f32", _VECTOR, a))


@intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a < b, and `otherwise` in the others."""
    return _LANES(a, b, then, otherwise), _lanewise(
        lambda builder, a, b, then, otherwise: builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)
    )


@intrinsic
def any_less(typing: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(a, b), _lanewise(emit)


@intrinsic
def lowest(typing: Any, a: Any) -> Any:
    name = f"llvm.vector.reduce.fmin.v{WIDTH}f32"
    return types.float32(a), _lanewise(lambda builder, a: _call(builder, name, ir.FloatType(), a, flags=_FLAGS))


def _address(context: Any, builder: Any, signature: Any, values: Any, item: Any = _VECTOR) -> Any:
    """Where `array[i, j]` is in a C-ordered array of `item`s, for the first three arguments, unchecked."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    i, j = (context.cast(builder, values[n], signature.args[n], types.intp) for n in (1, 2))
    row = builder.gep(
        builder.bitcast(array.data, item.as_pointer()),
        [builder.mul(i, builder.extract_value(array.shape, 1))],
    )
    return builder.gep(row, [j])


@intrinsic
def load(typing: Any, array: Any, i: Any, j: Any) -> Any:
    """`array[i, j, :]` of a float32 array whose last axis has `WIDTH` values."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _LANES(array, i, j), emit


@intrinsic
def store(typing: Any, array: Any, i: Any, j: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=4)

    return types.void(array, i, j, _LANES), emit


@intrinsic
def prefetch(typing: Any, array: Any, i: Any, j: Any) -> Any:
    """Start to bring `array[i, j]` into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.FloatType())
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, i, j), emit
