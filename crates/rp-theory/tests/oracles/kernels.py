"""Searches and special functions, at 50 digits."""

from collections.abc import Callable

import mpmath as mp
from mpmath import exp, log, log1p, loggamma, mpf, sqrt

mp.mp.dps = 50
HALF = mpf(1) / 2
TINY = mpf(10) ** -45


def first_true(holds: Callable[[int], bool], low: int = 1) -> int:
    """Smallest integer >= low at which the monotone predicate holds."""
    below, above, step = low - 1, low, 1
    while not holds(above):
        below, above, step = above, above + step, 2 * step
    while above - below > 1:
        mid = (below + above) // 2
        below, above = (below, mid) if holds(mid) else (mid, above)
    return above


def bisect(holds: Callable[[mpf], bool], low: mpf, high: mpf, steps: int = 100) -> mpf:
    """The point of [low, high] at which the predicate turns from false to true."""
    low, high = mpf(low), mpf(high)
    for _ in range(steps):
        mid = (low + high) / 2
        low, high = (low, mid) if holds(mid) else (mid, high)
    return (low + high) / 2


def ln_choose(n: int, r: int) -> mpf:
    return loggamma(n + 1) - loggamma(r + 1) - loggamma(n - r + 1)


def positive_series(ratio: Callable[[int], mpf]) -> mpf:
    """1 + r(0) + r(0) r(1) + ... for eventually contracting positive ratios."""
    total = term = mpf(1)
    n = 0
    while term > TINY * total:
        term *= ratio(n)
        total += term
        n += 1
    return total


def gamma_tails(a: mpf, x: mpf) -> tuple[mpf, mpf]:
    """Regularised incomplete gamma (P, Q), each to full relative precision."""
    if x <= 0:
        return mpf(0), mpf(1)
    front = exp(a * log(x) - x - loggamma(a))
    if x < a + 5:
        p = front / a * positive_series(lambda n: x / (a + n + 1))
        return p, 1 - p
    b, n = x + 1 - a, 0
    c, d = mp.inf, 1 / b
    fraction = d
    while True:
        n += 1
        b += 2
        d = 1 / (b - n * (n - a) * d)
        c = b - n * (n - a) / c
        fraction *= c * d
        if abs(c * d - 1) < TINY:
            return 1 - front * fraction, front * fraction


def flip_acute(k: float, x: mpf) -> mpf:
    """I_x(k/2, k/2) for x <= 1/2."""
    a = mpf(k) / 2
    front = (x * (1 - x)) ** a / (a * mp.beta(a, a))
    return front * positive_series(lambda n: x * (2 * a + n) / (a + 1 + n))


def flip_and_log(k: float, x: mpf, one_minus_x: mpf) -> tuple[mpf, mpf]:
    if x <= HALF:
        p = flip_acute(k, x)
        return p, log(p)
    p = flip_acute(k, one_minus_x)
    return 1 - p, log1p(-p)


def flip(k: float, c: mpf) -> mpf:
    return flip_and_log(k, (1 - mpf(c)) / 2, (1 + mpf(c)) / 2)[0]


def chi_mean(k: int) -> mpf:
    return sqrt(2) * exp(loggamma(mpf(k + 1) / 2) - loggamma(mpf(k) / 2))


def kl_upper(q: mpf, budget: mpf) -> mpf:
    q = mpf(q)
    if q == 1:
        return q

    def exceeds(p: mpf) -> bool:
        return p >= 1 or (q * log(q / p) if q else 0) + (1 - q) * log((1 - q) / (1 - p)) > budget

    return bisect(exceeds, q, 1, 150)
