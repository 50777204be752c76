"""Tables for the modules risk, certificate, geometry and neighbour."""

# Each closure is used up within the iteration that makes it.
# ruff: noqa: B023

import math
from itertools import product

import mpmath as mp
from kernels import (
    HALF,
    bisect,
    chi_mean,
    first_true,
    kl_upper,
    ln_choose,
    positive_series,
)
from mpmath import ceil, exp, log, log1p, loggamma, mpf, sqrt
from registry import Rows, table


@table(
    "n k delta train_error mean_flip vc compressive_published compressive_markov "
    "oracle_published dataspace_published"
)
def erm_bounds() -> Rows:
    for (n, k), delta, (error, mean) in product(
        [(100, 1), (1000, 10), (10**5, 50), (10**9, 10**6)],
        [0.2, 0.025, 1e-12],
        [(0.0, 0.0), (0.0, 1e-6), (0.1, 0.02), (0.25, 0.4)],
    ):
        d, f = mpf(delta), mpf(mean)

        def inflated(x: mpf) -> mpf:
            return x + min(sqrt(-3 * log(d) * x), (1 - d) / d * x)

        def capacity(m: mpf) -> mpf:
            return (k + 1) * log(2 * mp.e * m / (k + 1)) - log(d)

        vc = 2 * sqrt(capacity(n) / n)
        dataspace = error + 2 * (inflated(2 * f) + sqrt(capacity(mpf(n) / 2) / n))
        yield (
            n,
            k,
            delta,
            error,
            mean,
            vc,
            error + inflated(f) + vc,
            error + f / d + vc,
            error + inflated(f) + 2 * vc,
            dataspace,
        )


@table("q budget kl_upper")
def kl_inverse() -> Rows:
    for q, budget in product(
        [0.0, 1e-12, 0.01, 0.2, 0.5, 0.99, 1.0],
        [1e-14, 1e-6, 0.01, 0.5, 30.0],
    ):
        yield q, budget, kl_upper(q, budget)


@table("n k delta mean_g kl_chi gibbs_bound")
def pac_bayes() -> Rows:
    for n, k, (delta, mean) in product(
        [8, 100, 690, 10**7],
        [1, 2, 7.5, 32, 10**6],
        [(0.05, 0.0), (0.05, 0.15), (1e-9, 0.4)],
    ):
        a = mpf(k) / 2
        kl = (a - HALF) * mp.digamma(a) - loggamma(a) + log(4 * mp.pi) / 2
        yield n, k, delta, mean, kl, kl_upper(mean, (kl + log(2 * sqrt(n) / delta)) / n)


@table("n errors delta upper")
def clopper_pearson() -> Rows:
    for (n, e), delta in product(
        [(1, 0), (12, 0), (12, 2), (12, 11), (12, 12), (345, 47), (10**4, 100), (10**9, 3)],
        [0.5, 0.05, 1e-6, 1e-300],
    ):

        def unlikely(p: mpf) -> bool:
            return (
                p >= 1
                or mp.fsum(math.comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(e + 1))
                < delta
            )

        yield n, e, delta, mpf(1) if e == n else bisect(unlikely, 0, 1, 110)


@table("n k errors delta ln_growth k_star bound")
def vc_hypergeometric() -> Rows:
    for (n, e), k, delta in product(
        [(10, 0), (50, 0), (50, 50), (500, 25), (5000, 100)],
        [1, 5, 20, 100],
        [0.05, 1e-9],
    ):
        m = 5 * n
        growth = 2 * sum(math.comb(m - 1, i) for i in range(k + 1))
        allowed = mpf(delta) / 4 / growth * math.comb(m, n)

        def rare(total: int) -> bool:
            return (
                total > m
                or sum(math.comb(total, i) * math.comb(m - total, n - i) for i in range(e + 1))
                <= allowed
            )

        star = first_true(rare, e + 1)
        yield n, k, e, delta, log(growth), star, min(mpf(1), mpf(max(1, star - 1 - e)) / (4 * n))


@table("n errors delta upper")
def clopper_pearson_large() -> Rows:
    for (n, e), delta in product(
        [(30_000, 9_999), (30_000, 10_000), (10**5, 85_000), (10**12, 20_000)],
        [0.9, 0.05, 1e-300],
    ):

        def excess(u: mpf) -> mpf:
            """ln Pr{Binomial <= e} - ln delta, at log-odds u."""
            top = ln_choose(n, e) + e * u - n * log1p(exp(u))
            odds = exp(u)
            return (
                top
                + log(positive_series(lambda j: (e - j) / ((n - e + 1 + j) * odds)))
                - log(delta)
            )

        centre, width = log(mpf(e) / (n - e)), sqrt(mpf(n) / e / (n - e))
        root = mp.findroot(excess, (centre - 2 * width, centre + 45 * width), solver="anderson")
        yield n, e, delta, 1 / (1 + exp(-root))


@table("k chi_mean")
def chi_means() -> Rows:
    for k in [1, 2, 3, 10, 59, 60, 1000, 10**6, 10**12]:
        yield k, chi_mean(k)


@table("width zeta delta k_gordon")
def gordon_dim() -> Rows:
    for w, zeta, delta in product(
        [0.0, 1.25, 4.0, 100.0],
        [0.01, 0.1, 0.5, 0.99],
        [0.05, 1e-100],
    ):
        slack, z = w + sqrt(2 * log(2 / mpf(delta))), mpf(zeta)

        def fits(k: int) -> bool:
            return sqrt(k * (1 - z)) + slack <= chi_mean(k) <= sqrt(k * (1 + z)) - slack

        yield w, zeta, delta, first_true(fits)


@table("dim lipschitz radius zeta eps ln_n_eq9 ln_n_published ln_n_cells")
def nn_sample_size() -> Rows:
    for k, (lipschitz, radius, zeta), eps in product(
        [1, 2, 10, 310, 10**6],
        [(1.0, 1.0, 0.5), (7.5, 0.25, 0.01), (0.3, 40.0, 0.99)],
        [0.3, 0.1, 1e-6],
    ):
        e = mpf(eps)
        scale = mpf(lipschitz) * radius * sqrt((1 + mpf(zeta)) / (1 - mpf(zeta)))
        reach = 2 * scale * sqrt(k)
        cells = ceil(reach * (k + 1) / (k * e))
        yield (
            k,
            lipschitz,
            radius,
            zeta,
            eps,
            (k + 1) * log(4 * sqrt(k) * lipschitz / e),
            (k + 1) * log(2 * sqrt(2 * k) / e) + k * log(scale) - 1,
            k * log(cells) - 1 - log(e - reach / cells),
        )
