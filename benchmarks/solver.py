"""The graphical lasso against glassoFast, called on each connected block.

    python -m benchmarks.solver [--full | --memory]

The peer is timed inside its calls only: it is given the blocks for nothing. Our times hold everything, from the
input checks to the error bound. Both errors are measured alike, on the inverse of the returned precision.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from benchmarks.harness import rscript_with, show, timed
from benchmarks.studies import cohort
from splicewire.glasso.network import fit_network
from splicewire.glasso.solver import PairPenalty, graphical_lasso, lasso_from_profiles
from splicewire.options.network import PAPER_PENALTIES, NetworkOptions

THREADS = 2


def unit_rows(values):
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def simulated(nodes, samples, *, penalties=(0.75, 0.85), noise=0.45, factors=10, smooth=False, seed=0):
    """Regulators that share factors, and events that each follow two regulators, popular ones more often."""
    random = np.random.default_rng(seed)
    regulators = max(nodes // 12, 1)
    shared = random.normal(size=(factors, samples))
    if smooth:
        times = np.arange(samples)
        shared = shared @ np.exp(-((times[:, None] - times) ** 2) / 4.5)

    def mixtures(sources, count, second, noise, popularity=None):
        first, other = unit_rows(sources)[random.choice(len(sources), (2, count), p=popularity)]
        signal = unit_rows(first + second * random.normal(size=(count, 1)) * other)
        return unit_rows(signal + noise * unit_rows(random.normal(size=(count, samples))))

    sources = mixtures(shared, regulators, 0.7, 0.55)
    count, popularity = nodes - regulators, np.arange(1, regulators + 1) ** -0.6
    spread = noise * random.uniform(0.6, 1.6, (count, 1))
    events = mixtures(sources, count, 0.4, spread, popularity / popularity.sum())
    profiles = np.vstack([sources, events * random.choice([-1, 1], (count, 1))])
    order = random.permutation(nodes)
    return profiles[order], by_kind(order < regulators, *penalties)


def by_kind(is_regulator, across, within):
    between = np.array([[within, across], [across, within]])
    return PairPenalty(is_regulator.astype(int), between, np.full(len(is_regulator), within))


def as_matrices(profiles, penalty):
    matrix = penalty.between[np.ix_(penalty.kinds, penalty.kinds)].astype(float)
    np.fill_diagonal(matrix, penalty.diagonal)
    return profiles @ profiles.T, matrix


def optimality_error(precision, covariance, penalty):
    """The largest violation of the optimality conditions. Inverts block by block, which is exact."""
    precision = sparse.csr_array(precision)
    labels = connected_components(precision, directed=False)[1]
    gap = -covariance
    for label in range(labels.max() + 1):
        nodes = np.flatnonzero(labels == label)
        gap[np.ix_(nodes, nodes)] += linalg.inv(precision[nodes][:, nodes].toarray(), assume_a="pos")
    edges, penalty = precision.nonzero(), np.broadcast_to(penalty, gap.shape)
    on_edges = np.abs(gap[edges] - penalty[edges] * np.sign(precision[edges])).max()
    return float(max(on_edges, (np.abs(gap) - penalty).max()))


def glasso_fast(covariance, penalty):
    """The peer's seconds and precision."""
    labels = connected_components(sparse.csr_array(np.abs(covariance) > penalty), directed=False)[1]
    with tempfile.TemporaryDirectory() as folder:
        for name, values in ("covariance", covariance), ("penalty", penalty), ("blocks", labels.astype("i4")):
            values.tofile(Path(folder, f"{name}.bin"))
        command = [rscript_with("glassoFast"), Path(__file__).with_suffix(".R"), folder, str(len(labels))]
        seconds = float(subprocess.run(command, capture_output=True, check=True).stdout)
        rows, columns, values = np.fromfile(Path(folder, "precision.bin")).reshape(-1, 3).T
    return seconds, sparse.csr_array((values, (rows.astype(int), columns.astype(int))))


def compare(name, profiles, penalty):
    matrices = as_matrices(profiles, penalty)
    dense, fit = timed(lambda: graphical_lasso(*matrices, threads=THREADS), 3)
    direct, _ = timed(lambda: lasso_from_profiles(profiles, penalty, threads=THREADS), 3)
    peer, precision = glasso_fast(*matrices)
    errors = (f"{optimality_error(each, *matrices):.1e}" for each in (precision, fit.precision))
    size = "{:,} x {}".format(*profiles.shape)
    return name, size, fit.largest_block, fit.edges, peer, dense, direct, peer / dense, peer / direct, *errors


def as_published(study):
    """The nodes and penalties that the paper's preset gives a study."""
    network = fit_network(study, NetworkOptions(preset="paper"))
    profiles = unit_rows(network.profiles.select(network.nodes["node"].to_list()).values.astype(float))
    return profiles, by_kind(network.nodes["regulator"].to_numpy(), *PAPER_PENALTIES)


def at_scale():
    """30,000 nodes x 200 samples, at least half of them in one block. Run in a process of its own."""
    study = simulated(30_000, 200, penalties=(0.65, 0.75), noise=0.62, factors=20)
    seconds, fit = timed(lambda: lasso_from_profiles(*study, threads=THREADS))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    row = "30,000 x 200", fit.largest_block, fit.edges, seconds, megabytes, f"{fit.error:.1e}"
    show(["size", "largest block", "edges", "seconds", "peak MB", "error bound"], [row])


def problems(full):
    yield "paper size", *simulated(3200, 28, smooth=True)
    yield "GTEx", *as_published(cohort("GTEx"))
    yield "large", *simulated(10_000, 100, penalties=(0.65, 0.75), noise=0.5, factors=20)
    if full:
        yield "low penalties", *simulated(3000, 500, penalties=(0.25, 0.35), noise=1.3, factors=20)


def main():
    if "--memory" in sys.argv:
        return at_scale()
    subprocess.run([sys.executable, "-m", "benchmarks.solver", "--memory"], check=True)
    if not rscript_with("glassoFast"):
        sys.exit("This needs an Rscript on the PATH that has the package glassoFast.")
    header = ["problem", "size", "largest block", "edges", "peer s", "matrices s", "profiles s"]
    header += ["ratio, matrices", "ratio, profiles", "peer's error", "our error"]
    show(header, (compare(*problem) for problem in problems("--full" in sys.argv)))


if __name__ == "__main__":
    main()
