"""The training loop: many networks descend the risk (20) on the same mini-batches."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from edcpaper.costs import Floats
from edcpaper.network.examples import Examples, as_rows
from edcpaper.network.group import Group, Network
from edcpaper.network.recipe import Recipe
from edcpaper.network.sampling import balanced_batches
from edcpaper.network.stack import CACHE_VALUES, Scratch, Stack, gained_tanh_


def grouped(networks: Sequence[Network], data: Examples) -> list[list[Network]]:
    """Sort the networks into groups that can step together. On a CPU, a group fits the cache."""
    alike: dict[Recipe, list[list[Network]]] = {}
    for network in sorted(networks, key=lambda n: n.recipe.hidden_layer_sizes):
        recipe, sizes = network.recipe, network.recipe.hidden_layer_sizes
        alone = len(sizes) > 1 or recipe.averages_masks  # otherwise any widths can step together
        kind = replace(recipe, kernel="linear", hidden_layer_sizes=sizes if alone else ())
        groups = alike.setdefault(kind, [[]])
        units = sum(sum(n.recipe.hidden_layer_sizes) for n in [*groups[-1], network])
        signals = units * min(recipe.batch_size, len(data.rows))
        if groups[-1] and data.rows.is_cpu and signals > CACHE_VALUES:
            groups.append([])
        groups[-1].append(network)
    return [group for groups in alike.values() for group in groups]


@torch.inference_mode()
def train(
    networks: Sequence[Network], data: Examples, validation: Examples | None, seed: Sequence[int]
) -> None:
    """Train `networks` in place. `seed` fixes the mini-batches, which they all share.

    A network learns the same weights, up to rounding, whichever others are trained beside it.
    """
    scratches: defaultdict[int, Scratch] = defaultdict(lambda: Scratch(data.rows))
    for batch_size in {network.recipe.batch_size for network in networks}:
        same = [network for network in networks if network.recipe.batch_size == batch_size]
        groups = [Group(members, data, scratches) for members in grouped(same, data)]
        stream = np.random.default_rng(seed)
        count = math.ceil(len(data.rows) / batch_size)
        pulls = data.side * data.size * count  # so that a batch estimates the whole gradient
        epoch = 0
        while groups:
            epoch += 1
            for rows in balanced_batches(data.classes, count, stream):
                index = torch.from_numpy(rows).to(pulls.device)
                x = data.rows.index_select(0, index).T.contiguous()
                pull = pulls.index_select(1, index)
                side = pull.sign()
                for group in groups:
                    group.step(x, pull, side)
            for group in groups:
                group.end_epoch(epoch, data, validation)
            groups = [group for group in groups if group.networks]


@torch.inference_mode()
def outputs(recipe: Recipe, weights: Floats, inputs: NDArray[np.floating]) -> Floats:
    """The outputs z, (networks, examples), of trained `weights`, in the precision of `inputs`."""
    rows = as_rows(inputs, np.arange(len(inputs)))
    flat = rows.new_tensor(weights)
    stack = Stack(flat, torch.empty_like(flat), inputs.shape[1], recipe, Scratch(rows))
    if recipe.averages_masks:
        return stack.mean_output(rows).double().numpy()
    signal = stack.evaluate(rows, rows.new_empty(len(flat), len(rows)))
    return gained_tanh_(signal).double().numpy()


def combine(z: Floats, rule: str) -> Floats:
    """One score from an ensemble's outputs, by thresholded addition or by majority vote.

    Under the vote, the mean output orders cases with equal votes and breaks a tie.
    """
    mean = z.mean(axis=0)
    if rule == "addition":
        return mean
    return (np.where(z >= 0, 1, -1).sum(axis=0) + mean / 2) / (len(z) + 0.5)
