"""Transparent huge pages, where the kernel offers them. No byte that a program sees changes.

A fork does not pass on the mappings of library code, so each child would fault them in 64 KB at a
time, and take them down again as it ends. In huge pages that is one step for 2 MB.
"""

import ctypes
import os
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

SIZE = 2 << 20

_LEAST_USE = SIZE // 3
_LARGEST_COPY = 3 * SIZE
_READ, _WRITE, _EXECUTE = 1, 2, 4
_PRIVATE_ANONYMOUS, _MOVE_TO_ADDRESS = 0x22, 3
_MADV_DONTNEED, _MADV_HUGEPAGE, _MADV_COLLAPSE = 4, 14, 25

_libc = ctypes.PyDLL(None)


class _Mapping(NamedTuple):
    start: int
    end: int
    access: str
    inode: int
    resident: int


def round_up(address: int) -> int:
    return -(-address // SIZE) * SIZE


def leave_blank(address: int) -> None:
    """Discard the memory at this address, so that the first write to it brings a huge page."""
    _call("madvise", address, SIZE, _MADV_DONTNEED)
    _call("madvise", address, SIZE, _MADV_HUGEPAGE)


def hold_code() -> None:
    """Put the libraries that this process has made most use of in huge pages."""
    if os.uname().machine != "x86_64":  # elsewhere their size varies
        return
    for inode, mappings in groupby(list(_mappings()), lambda mapping: mapping.inode):
        fixed = list(
            takewhile(lambda mapping: mapping.access in ("r--p", "r-xp", "---p"), mappings)
        )
        code = next((mapping for mapping in fixed if "x" in mapping.access), None)
        if not inode or not code or code.resident < _LEAST_USE:
            continue
        if code.end - code.start > _LARGEST_COPY:
            # In the page cache, where all servers share it. Not every file system can do that.
            _call("madvise", code.start, code.end - code.start, _MADV_COLLAPSE)
        else:
            _replace_with_copy(fixed)


def _replace_with_copy(mappings: list[_Mapping]) -> None:
    start, end = round_up(mappings[0].start), mappings[-1].end // SIZE * SIZE
    size = end - start
    is_whole = sum(m.end - m.start for m in mappings) == mappings[-1].end - mappings[0].start
    if not (is_whole and 0 < size <= _LARGEST_COPY):
        return
    room = _call("mmap", 0, size + SIZE, _READ | _WRITE, _PRIVATE_ANONYMOUS, -1, 0)
    if room == -1:
        return
    copy = round_up(room)
    _call("madvise", copy, size, _MADV_HUGEPAGE)
    for mapping in mappings:
        first, last = max(mapping.start, start), min(mapping.end, end)
        if first < last and "r" in mapping.access:
            ctypes.memmove(copy + first - start, first, last - first)
    is_huge = _call("madvise", copy, size, _MADV_COLLAPSE) == 0
    if is_huge and _call("mprotect", copy, size, _READ | _EXECUTE) == 0:
        _call("mremap", copy, size, size, _MOVE_TO_ADDRESS, start)
    _call("munmap", room, size + SIZE)


def _mappings() -> Iterator[_Mapping]:
    with open("/proc/self/smaps", "rb") as file:
        for line in file:
            if not line[:1].isupper():
                addresses, access, _, _, inode = line.split()[:5]
            elif line.startswith(b"Rss:"):
                start, end = (int(address, 16) for address in addresses.split(b"-"))
                yield _Mapping(start, end, access.decode(), int(inode), int(line.split()[1]) * 1024)


def _call(function: str, *arguments: int) -> int:
    call = _libc[function]
    call.restype = ctypes.c_ssize_t
    return int(call(*map(ctypes.c_ssize_t, arguments)))
