"""SIMD intrinsics: arithmetic on several numbers at once, written in LLVM's portable form.

A *vector* is a fixed number of integers, each in its own *lane*. It stays in the processor's widest
registers, where a loop over so few numbers would not. On a processor without such registers, LLVM
does the lanes one by one. No function here checks an index.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types

from plyground_plugins.engines.jit.intrinsics import I32, I64, call, intrinsic

_extending: Any = numba.extending  # it has no type annotations


class Vector(types.Type):
    """Numba's type for a vector of `lanes` integers of `bits` bits each."""

    def __init__(self, lanes: int, bits: int) -> None:
        self.llvm = ir.VectorType(ir.IntType(bits), lanes)
        super().__init__(f"plyground_vector_{lanes}x{bits}")


@_extending.register_model(Vector)
class _VectorModel(_extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _define_operator(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    """Let an operator work on two vectors of one type, lane by lane."""

    def result_type(left: Any, right: Any) -> Any:
        return left if isinstance(left, Vector) and left == right else None

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)

    _extending.type_callable(symbol)(lambda _context: result_type)
    _extending.lower_builtin(symbol, Vector, Vector)(emit)


_define_operator(operator.add, "add")
_define_operator(operator.sub, "sub")
_define_operator(operator.mul, "mul")
_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")


@intrinsic
def four_words(_typing: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """A vector of four words."""
    result = Vector(4, 64)

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector = result.llvm(None)
        for lane, word in enumerate(args):
            vector = builder.insert_element(vector, word, I64(lane))
        return vector

    return result(types.uint64, types.uint64, types.uint64, types.uint64), emit


@intrinsic
def load_row(_typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` as a vector, where the array has two dimensions and is in a record."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = _row_pointer(context, builder, signature, args)
        return builder.load(source, align=1, typ=signature.return_type.llvm)

    return _row_type(array)(array, types.int64), emit


@intrinsic
def store_row(_typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """`array[index] = vector`, for such an array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row_pointer(context, builder, signature, args), align=1)

    return types.void(array, types.int64, vector), emit


@intrinsic
def store_lanes(_typing: Any, target: Any, vector: Any) -> Any:
    """Write a vector through a pointer, from which its lanes can then be read one by one."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[1], builder.bitcast(args[0], vector.llvm.as_pointer()), align=1)

    return types.void(target, vector), emit


@intrinsic
def union(_typing: Any, words: Any) -> Any:
    """The bits that are set in any of `four_words`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return call(builder, "llvm.vector.reduce.or.v4i64", I64, *args)

    return types.uint64(words), emit


@intrinsic
def where(_typing: Any, tests: Any, vector: Any) -> Any:
    """The vector, with zero in each lane in which `tests` has zero."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zeros = vector.llvm(None)
        return builder.select(builder.icmp_unsigned("!=", args[0], zeros), args[1], zeros)

    return vector(vector, vector), emit


@intrinsic
def relu(_typing: Any, vector: Any) -> Any:
    """The vector, with zero in place of each negative number."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zeros = vector.llvm(None)
        return builder.select(builder.icmp_signed(">", args[0], zeros), args[0], zeros)

    return vector(vector), emit


@intrinsic
def clipped(_typing: Any, vector: Any, most: Any) -> Any:
    """The vector, with each number brought to between 0 and `most`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zeros = vector.llvm(None)
        limits = _broadcast(builder, vector.llvm, args[1])
        raised = builder.select(builder.icmp_signed(">", args[0], zeros), args[0], zeros)
        return builder.select(builder.icmp_signed("<", raised, limits), raised, limits)

    return vector(vector, types.int64), emit


@intrinsic
def scaled(_typing: Any, vector: Any, factor: Any) -> Any:
    """`vector * factor / 32768`, rounded. The factor must fit in a lane."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        product = _wide_product(builder, args[0], _broadcast(builder, vector.llvm, args[1]))
        half = _broadcast(builder, product.type, I64(1 << 14))
        shift = _broadcast(builder, product.type, I64(15))
        return builder.trunc(builder.ashr(builder.add(product, half), shift), vector.llvm)

    return vector(vector, types.int64), emit


@intrinsic
def dot(_typing: Any, left: Any, right: Any) -> Any:
    """The dot product, which must fit in 32 bits."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        product = _wide_product(builder, *args)
        total = call(builder, f"llvm.vector.reduce.add.v{left.llvm.count}i32", I32, product)
        return builder.sext(total, I64)

    return types.int64(left, left), emit


@intrinsic
def at_least(_typing: Any, vector: Any, threshold: Any) -> Any:
    """A bit for each of 64 unsigned lanes, which is set if the lane reaches the threshold."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        thresholds = _broadcast(builder, vector.llvm, args[1])
        return builder.bitcast(builder.icmp_unsigned(">=", args[0], thresholds), I64)

    return types.uint64(vector, types.int64), emit


@intrinsic
def differences(_typing: Any, left: Any, right: Any) -> Any:
    """A bit for each of 64 lanes, which is set if the two vectors differ there."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.icmp_unsigned("!=", *args), I64)

    return types.uint64(left, left), emit


@intrinsic
def spread(_typing: Any, bits: Any, number: Any) -> Any:
    """A vector of 64 bytes, with the number in each lane whose bit is set, and zero in the rest."""
    result = Vector(64, 8)

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        tests = builder.bitcast(args[0], ir.VectorType(ir.IntType(1), 64))
        return builder.select(tests, _broadcast(builder, result.llvm, args[1]), result.llvm(None))

    return result(types.uint64, types.int64), emit


def _row_type(array: Any) -> Vector:
    return Vector(array.shape[1], array.dtype.bitwidth)


def _row_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    start = context.make_array(array)(context, builder, args[0]).data
    first_lane = builder.gep(start, [builder.mul(args[1], I64(array.shape[1]))])
    return builder.bitcast(first_lane, _row_type(array).llvm.as_pointer())


def _broadcast(builder: Any, vector_type: Any, number: Any) -> Any:
    """A vector with the same number in every lane."""
    lane = builder.trunc(number, vector_type.element)
    vector = builder.insert_element(vector_type(ir.Undefined), lane, I32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(I32, vector_type.count)(None))


def _wide_product(builder: Any, left: Any, right: Any) -> Any:
    """The lanes' products, in 32 bits each."""
    wide = ir.VectorType(I32, left.type.count)
    return builder.mul(builder.sext(left, wide), builder.sext(right, wide))
