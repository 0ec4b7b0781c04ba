# SPDX-License-Identifier: LGPL-2.1-or-later
def export(
    owner: object,
    address: int,
    device: tuple[int, int],
    dtype: tuple[int, int],
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    /,
) -> object: ...
def describe(
    capsule: object, /
) -> tuple[int, tuple[int, int], tuple[int, ...], tuple[int, ...]]: ...
