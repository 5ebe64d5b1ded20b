"""The processor's prefetch instruction, for kernels that read a large table at random. Numba has no call for it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def prefetch(typing_context: Any, table: Any, row: Any, column: Any) -> Any:
    """Ask the processor for `table[row, column]`, without waiting for it. A place outside the table is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(table)(context, builder, arguments[0])
        place = [context.cast(builder, *each, types.intp) for each in zip(arguments[1:], (row, column), strict=True)]
        address = builder.bitcast(cgutils.get_item_pointer(context, builder, table, array, place), cgutils.voidptr_t)
        call = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        to_read_soon = map(cgutils.int32_t, (0, 3, 1))
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], call), [address, *to_read_soon])

    return types.void(table, row, column), generate
