"""Policies for testing the environments."""

import zlib

import numpy as np

from sparring.fightingice.features import ACTIONS, FEATURE_NAMES


def by_hash(features, mask):
    """A legal action that any change to any bit of the observation would alter."""
    legal = np.flatnonzero(mask)
    return int(legal[zlib.crc32(features.tobytes() + mask.tobytes()) % len(legal)])


def random_layers(*hidden, seed=0):
    rng = np.random.default_rng(seed)
    widths = [len(FEATURE_NAMES), *hidden, len(ACTIONS)]
    shapes = zip(widths[1:], widths[:-1], strict=True)
    return [(rng.normal(0, 0.4, shape), rng.normal(0, 0.2, shape[0])) for shape in shapes]


def play_round(env, seed=None, policy=by_hash):
    """Each step's (features, reward, info), after the reset's."""
    features, info = env.reset(seed=seed)
    steps, over = [(features, 0.0, info)], False
    while not over:
        features, reward, over, truncated, info = env.step(policy(features, info["action_mask"]))
        assert not truncated
        steps.append((features, reward, info))
    return steps


def play_on(env, steps):
    """What some more steps of a Gymnasium environment give, through the ends of episodes."""
    outputs = []
    for step in range(steps):
        masks = env.action_masks()
        legal = map(np.flatnonzero, np.atleast_2d(masks))
        actions = [each[(7 + row) * step % len(each)] for row, each in enumerate(legal)]
        outputs.append(env.step(actions if masks.ndim == 2 else actions[0]))
        if masks.ndim == 1 and outputs[-1][2]:
            outputs.append(env.reset())
    return tuple(outputs)
