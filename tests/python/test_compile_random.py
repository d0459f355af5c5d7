"""Seeded random programs, compiled, beside NumPy. After each call, every array that the caller can see is compared."""

import random

import numpy
import pytest
from numpy.testing import assert_array_equal

import wgx

SIDE = 6
TRIPLE = """
  @group(0) @binding(0) var<storage, read_write> data: array<i32>;
  @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 3; }"""

VIEWS = [
    lambda x: x,
    lambda x: x.T,
    lambda x: x[::-1],
    lambda x: x[:, ::-1].T,
    lambda x: x.reshape(-1).reshape(SIDE, SIDE),
]


def triple_on_cpu(call):
    call["data"] *= 3


def triple(np, x):
    if np is numpy:
        x *= 3
    else:
        wgx.run_kernel(TRIPLE, data=x, cpu=triple_on_cpu)


def add_in_place(x, y):
    x += y
    return x.T


NESTED = wgx.compile(add_in_place)


def assign(x, index, value):
    x[index] = value


def steps(np, at, k, draw):
    """Each takes two square int32 arrays, and may give another."""
    return [
        lambda x, y: x * 3 - y,
        lambda x, y: (x % 7 * k).astype("int32") + y[0],
        lambda x, y: x.copy(),
        lambda x, y: np.roll(x, 2, 0) ^ np.roll(y, -1, 1),
        lambda x, y: x @ y,
        lambda x, y: x - y.max(axis=0) + y.min(axis=0) * y.sum(dtype="int32"),
        lambda x, y: np.cumsum(x, axis=1, dtype="int32") + np.sort(y, axis=0),
        lambda x, y: x[y[0] % SIDE],
        lambda x, y: np.concatenate([x[:2], y[2:]]),
        lambda x, y: x + draw(),
        lambda x, y: (add_in_place if np is numpy else NESTED)(x, y),
        lambda x, y: x.__isub__(y),
        lambda x, y: assign(x, ..., y),
        lambda x, y: assign(x, slice(1, 3), y[:2] + 1),
        lambda x, y: assign(x, (slice(None), 2), 5),
        lambda x, y: assign(x, y > 0, 1),
        lambda x, y: assign(x, at, y[:2].copy()),
        lambda x, y: triple(np, x),
    ]


def program(np, seed, length, captured, generator):
    def draw():
        numbers = generator.integers(0, 9, (SIDE, SIDE), "int32")
        return numbers.numpy() if np is numpy else numbers

    def run(first, second, at, k):
        choices, live, every = random.Random(seed), [first, second, *captured], steps(np, at, k, draw)
        for place in range(length):
            step = every[seed % len(every)] if place == 0 else choices.choice(every)
            made = step(
                *(choices.choice(VIEWS[: 4 + (i < 4)])(live[i]) for i in choices.choices(range(len(live)), k=2))
            )
            live += [] if made is None else [made]
        return live[-1], choices.choice(live)[1:], choices.choice(live).sum(dtype="int32")

    return run


class World:
    """The same arrays and the same program, in NumPy or in wgx."""

    def __init__(self, np, seed, length):
        values = numpy.random.default_rng(seed).integers(-9, 9, (7, SIDE, SIDE), "int32")
        self.np, self.stack = np, np.array(values[:3])
        self.arrays = [np.array(each) for each in values[3:]]
        captured = [self.arrays[0], self.arrays[1].T]
        run = program(np, seed, length, captured, wgx.random.default_rng(seed))
        self.run = run if np is numpy else wgx.compile(run)
        self.results = []

    def call(self, choices, at):
        own = [self.arrays[2], self.arrays[3], self.stack[0], self.stack[1].T, self.stack[2]]
        pool = own + [self.arrays[0], self.arrays[2][::-1]] * (choices.random() < 0.3)
        self.results += self.run(choices.choice(pool), choices.choice(pool), self.np.array(at), choices.random() * 4)

    def everything(self):
        return [self.stack, *self.arrays, *self.results]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("part", range(3))
def test_compiled_programs_agree_with_numpy(device, part):
    is_slow = device.info["kind"] == "software"
    for seed in range(part, 18 if is_slow else 180, 3):
        theirs, ours = (World(np, seed, 2 if is_slow else 9) for np in (numpy, wgx))
        for call in range(8):
            for world in (theirs, ours):
                world.call(random.Random(seed + call // 4), [call % SIDE, -1 - call % 2 * 2][:: 1 - call % 2 * 2])
            for a, b in zip(ours.everything(), theirs.everything(), strict=True):
                assert_array_equal(a.numpy(), b, f"seed {seed}, call {call}", strict=True)


def test_a_bad_index_raises_and_every_array_keeps_values_of_its_own(device):
    def body(x, y, at):
        x += 1
        trial = y.copy()
        trial[0] = 7
        trial[at] = x[:2]
        y[...] = trial

    fast = wgx.compile(body)
    x, y = wgx.zeros(4, "int32"), wgx.zeros(4, "int32")
    for call in range(1, 4):
        before = x.tolist()
        with pytest.raises(IndexError, match="index 4"):
            fast(x, y, wgx.array([1, 4]))
        assert x.tolist() in (before, [before[0] + 1] * 4)
        assert y.tolist() == [0] * 4
        fast(x, y, wgx.array([1, -1]))
        assert y.tolist() == [7, x[0].item(), 0, x[0].item()]
        assert x[0] >= call
        y[...] = 0
