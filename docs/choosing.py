"""Prints the two measured tables of choosing.md. Run it from the root of the workspace.

Usage: python docs/choosing.py PATH_TO_RP
"""

import gzip
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]
DATA = Path(".cache/data")
SEEDS = range(5)
FAMILIES = ["gaussian", "rademacher", "achlioptas", "srht", "sparse-sign"]
FAMILIES += ["sparse-sign --nonzeros 1", "very-sparse --one-in 100"]
BASE, QUERIES, TOP, BYTES = 7291, 500, 10, 64


def usps() -> Rows:
    with np.load(DATA / "usps/zip.npy.npz") as archive:
        table = archive[archive.files[0]]
    return np.ascontiguousarray(table[: BASE + QUERIES, 1:257], dtype=np.float32)


def dexter() -> Rows:
    rows = np.zeros((300, 20_000), dtype=np.float32)
    with gzip.open(DATA / "dexter/dexter_train.data.gz", "rt") as lines:
        for row, line in zip(rows, lines, strict=True):
            for column, value in (entry.split(":") for entry in line.split()):
                row[int(column) - 1] = float(value)
    return rows


def project(rows: Rows, k: int, seed: int, family: str = "gaussian") -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.npy"), Path(folder, "out.npy")
        np.save(source, rows)
        flags = f"--k {k} --seed {seed} --family {family} --quiet".split()
        command = [sys.argv[1], "project", str(source), "-o", str(result), *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return np.asarray(np.load(result), dtype=np.float32)


def squared_distances(left: Rows, right: Rows) -> NDArray[np.float64]:
    a, b = left.astype(np.float64), right.astype(np.float64)
    return np.asarray((a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1))


def distortion(rows: Rows, family: str) -> float:
    """The eps that 99% of the pairs are within at k = 128, averaged over the seeds."""
    before = squared_distances(rows, rows)
    pairs = np.triu(before > 0, 1)
    images = (project(rows, 128, seed, family) for seed in SEEDS)
    ratios = (squared_distances(image, image)[pairs] / before[pairs] for image in images)
    return float(np.mean([np.quantile(abs(ratio - 1), 0.99) for ratio in ratios]))


def nearest(rows: Rows, count: int) -> NDArray[np.intp]:
    return np.argpartition(squared_distances(rows[BASE:], rows[:BASE]), count)[:, :count]


def recall(truth: NDArray[np.intp], found: NDArray[np.intp]) -> float:
    return float((truth[:, :, None] == found[:, None, :]).any(2).mean())


def quantised(rows: Rows, code: str) -> Rows:
    """The rows as they come back from a FAISS code that is trained on the base."""
    index = faiss.index_factory(rows.shape[1], code)
    index.train(rows[:BASE])
    return np.asarray(index.sa_decode(index.sa_encode(rows)))


def main() -> None:
    digits, words = usps(), dexter()
    for family in FAMILIES:
        print(f"| `{family}` | {distortion(digits[:300], family):.2f} |", end=" ")
        print(f"{distortion(words, family):.2f} |")

    centred = digits - digits[:BASE].mean(0)
    components = centred @ np.linalg.svd(centred[:BASE], full_matrices=False)[2].T
    drawn: dict[str, Callable[[int], Rows]] = {
        "16 projections": lambda seed: project(centred, BYTES // 4, seed),
        "64 projections, 8 bits": lambda seed: quantised(project(centred, BYTES, seed), "SQ8"),
        "signs of 512 projections": lambda seed: np.sign(project(centred, 8 * BYTES, seed)),
    }
    codes = {name: [draw(seed) for seed in SEEDS] for name, draw in drawn.items()}
    codes["16 components"] = [components[:, : BYTES // 4]]
    codes["64 components, 8 bits"] = [quantised(components[:, :BYTES].copy(), "SQ8")]
    codes["product quantisation"] = [quantised(centred, f"PQ{BYTES}np")]
    truth = nearest(digits, TOP)
    for name, versions in codes.items():
        means = [np.mean([recall(truth, nearest(v, n)) for v in versions]) for n in (TOP, 100)]
        print(f"| {name} | {means[0]:.2f} | {means[1]:.2f} |")


if __name__ == "__main__":
    main()
