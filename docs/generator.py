"""The generator of generator.md in NumPy. Run it to print rp-core's golden values."""

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint32]
Floats = NDArray[np.float32]

FAMILIES = ["gaussian", "rademacher", "achlioptas", "very-sparse", "sparse-sign", "srht"]
L = [1.4426997, -0.7213759, 0.480465, -0.3589616, 0.2972631, -0.2727002, 0.17063557]
P = [1.7374614, 2.231611, 0.78662515, 0.07369037]
Q = [1.0, 1.4775467, 0.60789514, 0.062542774]


def halves(value: int) -> list[int]:
    return [value % 2**32, value >> 32]


def words(key: list[int], stream: int, count: int) -> Words:
    """The first words of one ChaCha8 stream."""
    constants = [0x61707865, 0x3320646E, 0x79622D32, 0x6B206574]
    blocks = [constants + key + halves(n) + halves(stream) for n in range(count // 16 + 1)]
    start = np.array(blocks, dtype=np.uint32).T
    x = start.copy()
    for diagonal in [0, 1] * 4:
        for first in range(4):
            a, b, c, d = (4 * row + (first + row * diagonal) % 4 for row in range(4))
            for p, q, r, bits in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)]:
                x[p] += x[q]
                x[r] ^= x[p]
                x[r] = x[r] << bits | x[r] >> (32 - bits)
    return (x + start).T.ravel()[:count]


def sign(w: Words) -> Floats:
    return np.where(w >> 31, -1, 1).astype(np.float32)


def normal(w: Words) -> Floats:
    def horner(coefficients: list[float], x: Floats) -> Floats:
        return np.polyval(np.array(coefficients[::-1], dtype=np.float32), x).astype(np.float32)

    one = np.float32(1)
    b = ((w & 0x7FFFFFFF).astype(np.float32) + one / 2).view(np.int32)
    e = (b - 0x3F3504F3) >> 23
    g = (b - (e << 23)).view(np.float32) - one
    u = np.sqrt((32 - e).astype(np.float32) - g * horner(L, g)) - one
    return np.copysign(u * horner(P, u) / horner(Q, u), sign(w))


def column(family: str, parameter: int, k: int, d: int, seed: int, member: int, j: int) -> Floats:
    """The unscaled column j."""
    key = [*halves(seed), *halves(member), 0, FAMILIES.index(family) + 1, parameter, 1]
    w = words(key, j, 2 * k)
    if family == "gaussian":
        return normal(w[:k])
    if family == "rademacher":
        i = np.arange(k, dtype=np.uint32)
        return sign(w[i // 32] << (31 - i % 32))
    if family == "sparse-sign":
        entries, z = np.zeros(k, dtype=np.float32), min(parameter, k)
        for t, top in enumerate(range(k - z, k)):
            row = int(w[2 * t]) * (top + 1) >> 32
            entries[top if entries[row] else row] = sign(w)[2 * t + 1]
        return entries
    if family == "srht":
        rows = list(range(1 << (d - 1).bit_length()))
        for step, (low, high) in enumerate(words(key, 2**64 - 1, 2 * k).reshape(k, 2).tolist()):
            other = step + ((high << 32 | low) * (len(rows) - step) >> 64)
            rows[step], rows[other] = rows[other], rows[step]
        return np.array([sign(w)[0] * (-1) ** (row & j).bit_count() for row in rows[:k]])
    s = parameter or 3
    return np.where(w[:k] & 0x7FFFFFFF < (2**31 + s // 2) // s, sign(w[:k]), np.float32(0))


def print_golden_values() -> None:
    """For each family, a hash of the bits of three columns of 600 entries."""
    for family, parameter in zip(FAMILIES, [0, 0, 0, 10, 12, 0], strict=True):
        far = 999 if family == "srht" else 2**40 + 5
        digest = 0
        for j in [0, 17, far]:
            entries = column(family, parameter, 600, far + 1, 2**33 + 7, 2**35 + 3, j)
            for bits in entries.view(np.uint32).tolist():
                digest = (digest * 1_000_003 + bits) % 2**64
        print(f"{family}: {digest:#018x}")
    print("seed 7, column 0:", column("gaussian", 0, 4, 1, 7, 0, 0))
    key = [7, 0, 0, 0, 1, 0, 0, 1]
    print("split words:", [hex(w) for w in words(key, 0, 2)])
    print("split normals:", [normal(words(key, 1 + n % 16, 32))[n // 16] for n in [0, 1, 16, 300]])
    order = list(range(8))
    for i, (low, high) in zip(
        range(7, 0, -1), words(key, 0, 14).reshape(7, 2).tolist(), strict=True
    ):
        other = (high << 32 | low) * (i + 1) >> 64
        order[i], order[other] = order[other], order[i]
    print("split shuffle:", order)


if __name__ == "__main__":
    print_golden_values()
