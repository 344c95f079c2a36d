"""Machine instructions that Numba does not offer, written in LLVM's portable form.

Numba calls each definition with the types of the arguments. It returns a signature, and a function
that emits the instruction. Only compiled code can call an intrinsic.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, from_dtype, types
from numba.core import cgutils

Word: Any = np.uint64
"""64 bits with no sign, as for a bitboard or a key."""
Int: Any = np.int64
"""Numba compiles a function again for each constant that it is given, unless that is an `Int`."""
ZERO, ONE = Word(0), Word(1)
"""Numba makes a signed number or a float of a `Word` that meets a plain 0 or 1, but in a shift."""

I32, I64 = ir.IntType(32), ir.IntType(64)

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic(
    prefer_literal=True  # so that `on_stack` sees its length while it is compiled
)


@intrinsic
def popcount(_typing: Any, bits: Any) -> Any:
    """The number of bits that are set."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), emit


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    """The number of the lowest bit that is set, or 64 if none is."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@intrinsic
def bit_length(_typing: Any, bits: Any) -> Any:
    """As `int.bit_length`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.sub(I64(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.uint64), emit


@intrinsic
def reverse_bits(_typing: Any, bits: Any) -> Any:
    """A word with its 64 bits in the opposite order."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.bitreverse(args[0])

    return types.uint64(types.uint64), emit


@intrinsic
def atomic_load(_typing: Any, address: Any) -> Any:
    """The word at an address. It is never a mixture of two threads' writes."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load_atomic(_word_pointer(builder, args[0]), "monotonic", 8, typ=I64)

    return types.uint64(types.int64), emit


@intrinsic
def atomic_store(_typing: Any, address: Any, word: Any) -> Any:
    """Replace the word at an address, all at once."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store_atomic(args[1], _word_pointer(builder, args[0]), "monotonic", 8)

    return types.void(types.int64, types.uint64), emit


@intrinsic
def finish_writes(_typing: Any) -> Any:
    """No other thread will see a later write before it sees the earlier ones."""

    def emit(_context: Any, builder: Any, _signature: Any, _args: Any) -> None:
        builder.fence("release")

    return types.void(), emit


@intrinsic
def prefetch(_typing: Any, address: Any) -> Any:
    """Start to bring an address into the processor's cache, and do not wait for it."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        for_reading, keep_close, is_data = I32(0), I32(3), I32(1)
        target = _word_pointer(builder, args[0])
        call(builder, "llvm.prefetch.p0", ir.VoidType(), target, for_reading, keep_close, is_data)

    return types.void(types.int64), emit


@intrinsic
def on_stack(_typing: Any, dtype: Any, length: Any) -> Any:
    """A pointer to `length` uninitialised numbers, which last until the caller returns.

    It costs nothing, where a NumPy array would have to be allocated. The length must be a constant,
    and indices are not checked.
    """

    def emit(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(context.get_data_type(dtype.instance_type), length.literal_value)

    return types.CPointer(dtype.instance_type)(dtype, length), emit  # type: ignore[no-untyped-call]


@intrinsic
def pointer(_typing: Any, address: Any, dtype: Any) -> Any:
    """The numbers of a NumPy type that start at an address. Indices are not checked."""
    result = types.CPointer(dtype.instance_type)  # type: ignore[no-untyped-call]
    return result(types.int64, dtype), _emit_cast


def record_reader(layout: np.dtype[np.void]) -> Callable[[int], Any]:
    """Make the function that turns an address into the record there.

    Python takes over a microsecond to pass a record to compiled code, and next to none to pass
    its `address_of`. The caller must keep the record alive.
    """

    @intrinsic
    def record_at(_typing: Any, address: Any) -> Any:
        return from_dtype(layout)(types.int64), _emit_cast

    return record_at


@intrinsic
def neighbour(_typing: Any, struct: Any, places: Any) -> Any:
    """The record that lies some places after this one in memory. Nothing is checked."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        address = builder.add(
            builder.ptrtoint(args[0], I64), builder.mul(args[1], I64(struct.size))
        )
        return builder.inttoptr(address, args[0].type)

    return struct(struct, types.int64), emit


@intrinsic
def copy_record(_typing: Any, target: Any, source: Any) -> Any:
    """Overwrite one record with another of its kind."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        target_start, source_start = args
        cgutils.raw_memcpy(builder, target_start, source_start, I64(source.size), 1)  # type: ignore[no-untyped-call]

    return types.void(source, source), emit


@intrinsic
def perf_counter_ns(_typing: Any) -> Any:
    """As `time.perf_counter_ns`. It calls the C function behind that, which needs no GIL."""

    def emit(_context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        if sys.version_info < (3, 13):
            return call(builder, "_PyTime_GetPerfCounter", I64)
        result = cgutils.alloca_once(builder, I64)
        call(builder, "PyTime_PerfCounterRaw", I32, result)
        return builder.load(result, typ=I64)

    return types.int64(), emit


def call(builder: Any, name: str, result_type: Any, *args: Any) -> Any:
    """Emit a call to a function of C or of LLVM itself."""
    signature = ir.FunctionType(result_type, [argument.type for argument in args])
    function = cgutils.get_or_insert_function(builder.module, signature, name)  # type: ignore[no-untyped-call]
    return builder.call(function, args)


def _emit_cast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.inttoptr(args[0], context.get_value_type(signature.return_type))


def _word_pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, I64.as_pointer())
