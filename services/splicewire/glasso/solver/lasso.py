"""One node's lasso: minimise b'Gb / 2 - s'b + sum(r * abs(b)), for a small dense G with a unit diagonal.

Vectors are padded with zeros to `width`, a multiple of NARROW, which is also the length of G's rows.
Gradients are measured from c, the point of [-r, r] nearest to s: EXCESS is s - c, and LOWER and UPPER are that
interval's ends. An edge's gradient is then near zero, where single precision does not lose its small updates.
"""

import numpy as np

from splicewire.compiled import inlined
from splicewire.glasso.solver.lanes import NARROW, load_narrow, store, total, zeros_narrow

VECTORS = 10
"""The rows of scratch that `solve_lasso` needs. The caller fills the first four."""
EXCESS, LOWER, UPPER, WEIGHT, GRADIENT, FREE, RESIDUAL, DIRECTION, PRODUCT, STEP = range(VECTORS)
_ROUNDS = 300
_CONJUGATE_FROM = 24


@inlined
def _multiply(gram: np.ndarray, count: int, width: int, vector: np.ndarray, product: np.ndarray) -> None:
    for at in range(0, width, NARROW):
        # Four sums, so that each addition need not wait for the last.
        first = second = third = fourth = zeros_narrow(gram)
        for row in range(0, count, 4):
            corner = row * width + at
            first += vector[row] * load_narrow(gram, corner)
            second += vector[row + 1] * load_narrow(gram, corner + width)
            third += vector[row + 2] * load_narrow(gram, corner + 2 * width)
            fourth += vector[row + 3] * load_narrow(gram, corner + 3 * width)
        store(product, at, (first + second) + (third + fourth))


@inlined
def _dot(left: np.ndarray, right: np.ndarray, width: int) -> float:
    sums = zeros_narrow(left)
    for at in range(0, width, NARROW):
        sums += load_narrow(left, at) * load_narrow(right, at)
    return total(sums)


@inlined
def _coordinate_pass(gram: np.ndarray, count: int, width: int, work: np.ndarray) -> float:
    """Minimise over each weight in turn. Gives the sum of squared moves."""
    lower, upper, weight, gradient = work[LOWER], work[UPPER], work[WEIGHT], work[GRADIENT]
    moved = 0.0
    for row in range(count):
        free = gradient[row] + weight[row]
        shrunk = free - min(max(free, lower[row]), upper[row])
        move = shrunk - weight[row]
        if move != 0:
            weight[row] = shrunk
            moved += move * move
            for at in range(0, width, NARROW):
                store(gradient, at, load_narrow(gradient, at) - move * load_narrow(gram, row * width + at))
    return moved


@inlined
def _newton_step(
    gram: np.ndarray, count: int, width: int, work: np.ndarray, goal: float, most: int, stop: np.ndarray
) -> None:
    """Conjugate gradients on the nonzero weights, their signs held. Leaves the step in STEP."""
    free, residual, direction = work[FREE], work[RESIDUAL], work[DIRECTION]
    product, step = work[PRODUCT], work[STEP]
    for row in range(width):
        weight = work[WEIGHT, row]
        free[row] = weight != 0
        pull = work[UPPER, row] if weight > 0 else work[LOWER, row]
        residual[row] = direction[row] = (work[GRADIENT, row] - pull) * free[row]
        step[row] = 0
    size = _dot(residual, residual, width)
    goal = max(goal, 1e-3 * size) if most < count else goal  # the signs may be wrong yet
    for _ in range(most):
        if size <= goal or stop[0]:
            break
        _multiply(gram, count, width, direction, product)
        curvature = _dot(direction, product, width)
        if not curvature > 0:
            break
        length = size / curvature
        for at in range(0, width, NARROW):
            store(step, at, load_narrow(step, at) + length * load_narrow(direction, at))
            change = length * load_narrow(product, at) * load_narrow(free, at)
            store(residual, at, load_narrow(residual, at) - change)
        before, size = size, _dot(residual, residual, width)
        for at in range(0, width, NARROW):
            store(direction, at, load_narrow(residual, at) + size / before * load_narrow(direction, at))


@inlined
def _take_step(gram: np.ndarray, count: int, width: int, work: np.ndarray) -> None:
    """Move along STEP, stopping each weight at zero, and halve it until the objective falls.

    It always falls as far as the first weight that reaches zero, so no shorter step is tried.
    """
    weight, gradient, move, product = work[WEIGHT], work[GRADIENT], work[DIRECTION], work[PRODUCT]
    share = 1.0
    while True:
        gain, shortest = 0.0, share
        for row in range(count):
            move[row] = share * work[STEP, row]
            if (weight[row] + move[row]) * weight[row] < 0 and work[UPPER, row] > work[LOWER, row]:
                move[row] = -weight[row]
                shortest = min(shortest, -weight[row] / work[STEP, row])
            pull = work[UPPER, row] if weight[row] > 0 else work[LOWER, row]
            gain += move[row] * (gradient[row] - pull)
        _multiply(gram, count, width, move, product)
        if gain >= _dot(move, product, width) / 2:
            for at in range(0, width, NARROW):
                store(weight, at, load_narrow(weight, at) + load_narrow(move, at))
                store(gradient, at, load_narrow(gradient, at) - load_narrow(product, at))
            return
        if not shortest < share:
            return
        share = max(share / 2, shortest)


@inlined
def solve_lasso(
    gram: np.ndarray, count: int, width: int, work: np.ndarray, tolerance: float, stop: np.ndarray
) -> float:
    """Improve WEIGHT until a pass moves it by less than `tolerance`. Gives the variance left unexplained.

    Coordinate descent finds the signs. It crawls where the neighbours share a factor, as a module's do,
    while conjugate gradients remove each such factor in one step.
    """
    excess, weight, gradient = work[EXCESS], work[WEIGHT], work[GRADIENT]
    _multiply(gram, count, width, weight, gradient)
    for at in range(0, width, NARROW):
        store(gradient, at, load_narrow(excess, at) - load_narrow(gradient, at))
    goal = tolerance * tolerance
    for attempt in range(_ROUNDS):
        if stop[0] or not _coordinate_pass(gram, count, width, work) > goal:
            break
        if count >= _CONJUGATE_FROM or attempt >= 4:
            _newton_step(gram, count, width, work, goal / 4, min(8 + 4 * attempt, 4 * count), stop)
            _take_step(gram, count, width, work)
    return 1 - _dot(weight, excess, width) + _dot(weight, gradient, width)
