"""Tables for the modules jl, sparse, dot, flip and margin."""

# Each closure is used up within the iteration that makes it.
# ruff: noqa: B023

import math
from collections.abc import Callable
from itertools import product

import mpmath as mp
from kernels import (
    HALF,
    bisect,
    first_true,
    flip,
    flip_and_log,
    gamma_tails,
    ln_choose,
)
from mpmath import ceil, exp, log, log1p, loggamma, mpf, sqrt
from registry import Rows, table


def pair_tails(k: int, eps: mpf) -> tuple[mpf, mpf]:
    a, eps = mpf(k) / 2, mpf(eps)
    return gamma_tails(a, a * (1 - eps))[0], gamma_tails(a, a * (1 + eps))[1]


@table("k eps ln_lower ln_upper pair_failure")
def jl_tail() -> Rows:
    for k, eps in product(
        [1, 2, 3, 10, 101, 1000, 5000, 10**6],
        [1e-6, 0.001, 0.05, 0.1, 0.5, 0.9, 0.999],
    ):
        lower, upper = pair_tails(k, eps)
        yield k, eps, log(lower), log(upper), lower + upper


@table("n eps delta k_sklearn k_chernoff k_exact")
def jl_dim() -> Rows:
    for n, eps, delta in product(
        [2, 100, 10**4, 10**9],
        [0.01, 0.1, 0.5, 0.99],
        [0.5, 0.05, 1e-9, 1e-300],
    ):
        rate = mpf(eps) ** 2 / 2 - mpf(eps) ** 3 / 3
        pairs = n * (n - 1) // 2
        exact = first_true(lambda k: pairs * sum(pair_tails(k, eps)) <= delta)
        chernoff = int(ceil(2 * log(2 * pairs / mpf(delta)) / rate))
        yield n, eps, delta, int(4 * log(n) / rate), chernoff, exact


@table("n k delta eps_exact")
def jl_eps() -> Rows:
    for n, k, delta in product(
        [2, 100, 10**6],
        [1, 20, 500, 10**4, 10**6],
        [0.05, 1e-12],
    ):
        pairs = n * (n - 1) // 2
        ln_eps = bisect(lambda u: pairs * sum(pair_tails(k, exp(u))) <= delta, -10, 6, 70)
        yield n, k, delta, exp(ln_eps)


@table("d s rip delta k_baraniuk k_gaussian")
def rip_dim() -> Rows:
    for (d, s), rip, delta in product(
        [(10, 1), (10, 10), (1000, 10), (10**4, 20), (10**9, 1000)],
        [0.05, 0.4, 0.7],
        [0.05, 1e-100],
    ):
        eta = sqrt(1 + mpf(rip)) - 1
        union = ln_choose(d, s) + log(2 / mpf(delta))
        general = (union + s * log(12 / eta)) / (eta**2 / 16 - eta**3 / 48)
        gaussian = ((sqrt(s) + sqrt(2 * union)) / eta) ** 2
        yield d, s, rip, delta, int(ceil(general)), int(ceil(gaussian))


@table("d s delta tau stat_dim k_recover")
def stat_dim() -> Rows:
    for d, s in [
        (2, 1),
        (100, 1),
        (100, 10),
        (100, 50),
        (100, 99),
        (1000, 30),
        (10**4, 10),
        (10**6, 1000),
        (10**12, 1),
    ]:
        r = mpf(s) / d
        tau = bisect(lambda t: r * t > 2 * (1 - r) * (mp.npdf(t) - t * mp.ncdf(-t)), 0, 40)
        dim = d * (
            r * (1 + tau**2) + 2 * (1 - r) * ((1 + tau**2) * mp.ncdf(-tau) - tau * mp.npdf(tau))
        )
        for delta in [0.05, 1e-9]:
            k = int(ceil((sqrt(dim) + sqrt(-2 * log(delta))) ** 2 + 1))
            yield d, s, delta, tau, dim, min(d, k)


def far_tail(a: mpf, change: mpf) -> mpf:
    """ln of the gamma law's tail beyond a(1 + change), by tanh-sinh quadrature of its density."""
    start, scale = a * (1 + change), mp.sign(change) / (abs(change) + 1 / sqrt(a))

    def ln_density(x: mpf) -> mpf:
        return (a - 1) * log(x) - x - loggamma(a)

    top = ln_density(start)
    area = mp.quad(lambda t: exp(ln_density(start + scale * t) - top), [0, 1, 4, 16, 64, 150])
    return top + log(area * abs(scale))


@table("k eps ln_lower ln_upper pair_failure")
def jl_tail_large() -> Rows:
    for k, eps in product([10**7 + 1, 10**11, 2**53 - 1], [1e-9, 3e-8, 1e-5, 0.002, 0.49, 0.51]):
        lower, upper = (far_tail(mpf(k) / 2, side * mpf(eps)) for side in (-1, 1))
        yield k, eps, lower, upper, exp(lower) + exp(upper)


def line_integral(ln_f: Callable[[mpf], mpf], guess: mpf, step: mpf) -> mpf:
    """Integral over the line of exp(ln_f), unimodal: trapezoid rule, halved until it settles."""
    peak = bisect(lambda u: ln_f(u + mpf(10) ** -15) < ln_f(u), guess - 40, guess + 15, 45)
    top = ln_f(peak)

    def march(start: mpf, stride: mpf) -> mpf:
        total = mpf(0)
        while (term := exp(ln_f(start) - top)) > mpf(10) ** -23:
            total += term
            start += stride
        return total

    total = march(peak, step) + march(peak - step, -step)
    while True:
        between = march(peak + step / 2, step) + march(peak - step / 2, -step)
        settled = abs(between / total - 1) < mpf(10) ** -19
        total, step = total + between, step / 2
        if settled:
            return exp(top) * total * step


def dot_upper(k: int, c: mpf, t: mpf) -> mpf:
    """P(W > t) from W = (c A + sqrt((1 - c^2) A) Z) / k, a route that the crate does not take."""
    a, c, t = mpf(k) / 2, mpf(c), mpf(t)
    if abs(c) == 1:
        return gamma_tails(a, a * t)[1] if c > 0 else gamma_tails(a, -a * t)[0]
    sine, norm = sqrt(1 - c * c), a * log(2) + loggamma(a)

    def ln_f(u: mpf) -> mpf:
        root = exp(u / 2)
        return a * u - root**2 / 2 - norm + log(mp.ncdf((c * root - k * t / root) / sine))

    return line_integral(ln_f, log(k), min(1, sqrt(1 / a)) / 2)


@table("k cos t ln_cdf ln_sf")
def dot_tail() -> Rows:
    for k, c, shift in product(
        [1, 2, 10, 300, 10**6],
        [-0.9, 0.0, 0.3, 0.99, 1.0],
        [-0.95, -0.002, 0.1, 3.0],
    ):
        t = round(c + shift, 6)
        if shift > 0:
            small = dot_upper(k, c, t)
            yield k, c, t, log1p(-small), log(small)
        else:
            small = dot_upper(k, -c, -t)
            yield k, c, t, log(small), log1p(-small)


@table("k cos eps reject ln_reject ln_bound3")
def dot_reject() -> Rows:
    for k, c, eps in product(
        [1, 10, 300, 10**6],
        [-0.8, 0.001, 0.8, 1.0],
        [0.1, 0.3, 0.9],
    ):
        m, e = abs(mpf(c)), mpf(eps)
        p = dot_upper(k, m, m * (1 + e)) + dot_upper(k, -m, -m * (1 - e))
        yield k, c, eps, p, log(p), log(2) - k * (e * m) ** 2 / 8


@table("k theta g ln_g")
def flip_angle() -> Rows:
    right, straight = math.pi / 2, math.pi
    for k, theta in product(
        [1, 2, 3, 10, 51, 300, 4000, 10**6],
        [
            0.0,
            1e-300,
            1e-30,
            1e-8,
            0.1,
            0.5,
            1.0,
            1.5337,
            right - 1e-3,
            right - 1e-9,
            right,
            right + 1e-3,
            2.0,
            3.0,
            straight - 1e-8,
            straight,
        ],
    ):
        half = mpf(theta) / 2
        yield k, theta, *flip_and_log(k, mp.sin(half) ** 2, mp.cos(half) ** 2)


@table("k cos g ln_g dg_dcos")
def flip_cos() -> Rows:
    for k, c in product(
        [1, 2, 2.5, 3, 10, 100, 1000, 10**6],
        [-1.0, -0.999, -0.3, -1e-9, 0.0, 1e-15, 0.001, 0.037, 0.3, 0.865, 0.999, 1 - 2**-52, 1.0],
    ):
        a, m = mpf(k) / 2, mpf(c)
        density = mp.inf if abs(c) == 1 and k < 2 else (1 - m * m) ** (a - 1) / mp.beta(a, HALF)
        yield k, c, *flip_and_log(k, (1 - m) / 2, (1 + m) / 2), -density


@table("cos target k_exact k_bound7")
def flip_dim() -> Rows:
    for c, target in product(
        [0.01, 0.1, 0.5, 0.9, 0.999999],
        [0.4, 0.04, 1e-6, 1e-300],
    ):
        yield (
            c,
            target,
            first_true(lambda k: flip(k, c) <= target),
            int(ceil(-2 * log(target) / mpf(c) ** 2)),
        )


@table("k cos margin failure_bound")
def margin() -> Rows:
    for k, (c, m) in product(
        [1, 10, 200, 5000],
        [(0.6, 0.3), (0.3, 0.15), (0.1, 0.0), (0.99, 0.98)],
    ):
        yield k, c, m, flip(k, (mpf(c) - m) / (1 - mpf(c) * m))
