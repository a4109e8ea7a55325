"""Compacts a server's free memory before it forks, to reduce copy-on-write faults.

A child pays a page fault for each page that it first writes to. Start-up leaves small free gaps all
over the heap, and a child that allocated from those would touch a page for each. With the gaps
filled, its allocations lie side by side, most of them in one huge page that costs a single fault.
"""

import ctypes
import gc

from text2opt.sandbox.speed import mappings

ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
"""The maxima of glibc's dynamic thresholds, so that it keeps the memory that `settle` prepares."""

_MOST_BLOCKS = 20_000
_POOL, _POOL_HEADER = 16384, 48  # of CPython's allocator for small objects
_RUN_IN_FRESH_MEMORY = 4096
_LARGER_THAN_A_GAP = 3 * mappings.HUGE_PAGE
_PAGE = 4096

_libc = ctypes.PyDLL(None)
_python_malloc, _malloc, _free = ctypes.pythonapi["PyObject_Malloc"], _libc.malloc, _libc.free
_sbrk = _libc.sbrk
_python_malloc.restype = _malloc.restype = _sbrk.restype = ctypes.c_size_t
_free.argtypes = _sbrk.argtypes = [ctypes.c_size_t]
_HEAP_START = _malloc(1)


def settle() -> None:
    """Freeze the garbage collector and fill the heap's gaps. Allocate little after this call."""
    gc.collect()
    gc.freeze()
    for size in range(16, 513, 16):
        _fill_python_gaps(size)
    # Large blocks lie outside the heap with another allocator, or if it ignored `ENVIRONMENT`.
    if 0 < _past_the_gaps() < _sbrk(0):
        _fill_malloc_gaps()
        _skip_to_huge_page()


def _fill_python_gaps(size: int) -> None:
    """Allocate blocks of `size` until a new pool starts, where blocks share the header's page."""
    previous = run = 0
    for _ in range(_MOST_BLOCKS):
        address = _python_malloc(size)
        if run * size > _RUN_IN_FRESH_MEMORY and address % _POOL == _POOL_HEADER:
            return
        run = run + 1 if address == previous + size else 0
        previous = address


def _past_the_gaps() -> int:
    """Return the address at which the heap's unused end starts."""
    address: int = _malloc(_LARGER_THAN_A_GAP)
    _free(address)
    return address


def _fill_malloc_gaps() -> None:
    fresh = _past_the_gaps()
    # glibc adds 8 bytes to each request, and keeps a list of gaps for each size up to 1 KB.
    for size in (1 << 18, 1 << 15, 8192, 2048, *range(1040, 16, -16)):
        for _ in range(_MOST_BLOCKS):
            if _malloc(size - 8) >= fresh:
                break


def _skip_to_huge_page() -> None:
    fresh = _malloc(_LARGER_THAN_A_GAP)
    edge = mappings.round_up(fresh + _PAGE)
    mappings.leave_blank(edge)
    # A fork takes less time over the pages of one huge page than over scattered ones.
    mappings.collapse(mappings.round_up(_HEAP_START), edge)
    _free(fresh)
    # Just short of the edge, as the server must not write beyond it.
    _malloc(edge - fresh - _PAGE)
