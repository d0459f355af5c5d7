"""Seeded random shaders, beside a plain evaluator. Each piece of one is its WGSL and a function that runs it."""

import math
import operator
import random
from types import SimpleNamespace

import numpy
import pytest
from hypothesis import settings

import wgx

DECLARATIONS = """
struct Inner { @align(16) v: vec3i, w: i32 }
struct Record { a: i32, inner: array<Inner, 2> }
@group(0) @binding(0) var<storage> given: array<i32>;
@group(0) @binding(1) var<storage, read_write> records: array<Record>;
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<i32>>;
var<workgroup> shared_total: atomic<i32>;
var<private> calls: i32;
fn noted(k: i32) -> i32 { calls += 1; atomicAdd(&totals[k & 3], 1); return k ^ calls; }
"""
# A Record's words. The two after `a` and the next are padding.
WORDS = 12


def wrap(x):
    return (x + 2**31) % 2**32 - 2**31


def quotient(a, b):
    return a if b == 0 else wrap(math.trunc(a / b))


OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "^": operator.xor, "/": quotient,
    "%": lambda a, b: int(math.fmod(a, b)) if b else 0,
    "<<": lambda a, b: a << (b & 31), ">>": lambda a, b: a >> (b & 31),
}  # fmt: skip
COMPARISONS = {"<": operator.lt, "==": operator.eq, ">=": operator.ge, "!=": operator.ne}


class Jump(Exception):
    pass


def noted(t, k):
    t.calls += 1
    t.totals[k & 3] += 1
    return k ^ t.calls


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = []  # Each is its name and its kind.
        self.count = 0
        self.in_loop = False

    def name(self):
        self.count += 1
        return f"n{self.count}"

    def place(self, depth):
        """Its function gives a list and an index."""
        name, kind = self.random.choice([*self.variables, ("", "record")])
        if kind in ("scalar", "pointer"):
            return f"*{name}" if kind == "pointer" else name, lambda t: t.places[name]
        text, index = self.number(depth - 1)
        if kind == "array":
            return f"{name}[({text}) & 3]", lambda t: (t.places[name][0], index(t) & 3)
        member, word = self.random.choice([(".w", 3), (".v.y", 1), (".v[2]", 2)])
        return f"records[me].inner[({text}) & 1]{member}", lambda t: (t.record, 4 + 4 * (index(t) & 1) + word)

    def number(self, depth):
        """It is never constant, so that no operator's result is a mistake."""
        choice = self.random.randrange(6) if depth > 0 else -1
        if choice < 0:
            k = self.random.randint(-40, 40)
            return f"(given[me] + {k})", lambda t: wrap(t.given + k)
        if choice < 2:
            text, find = self.place(depth)
            return f"({text})", lambda t: operator.getitem(*find(t))
        (a, first), (b, second) = self.number(depth - 1), self.number(depth - 1)
        if choice == 2:
            return f"noted({a})", lambda t: noted(t, first(t))
        if choice == 3:
            text, holds = self.condition(depth - 1)
            return f"select({a}, {b}, {text})", lambda t: (first(t), second(t))[holds(t)]
        symbol, apply = self.random.choice(list(OPERATORS.items()))
        return f"({a} {symbol} {'u32' * (len(symbol) - 1)}({b}))", lambda t: wrap(apply(first(t), second(t)))

    def condition(self, depth):
        if depth > 0 and self.random.random() < 0.5:
            (a, first), (b, second) = self.condition(depth - 1), self.condition(depth - 1)
            if self.random.random() < 0.5:
                return f"({a} && {b})", lambda t: first(t) and second(t)
            return f"(!{a} || {b})", lambda t: not first(t) or second(t)
        (a, first), (b, second) = self.number(depth), self.number(depth)
        symbol, apply = self.random.choice(list(COMPARISONS.items()))
        return f"(({a} & 3) {symbol} ({b} & 3))", lambda t: apply(first(t) & 3, second(t) & 3)

    def block(self, depth, count=3):
        outer = list(self.variables)
        pieces = [self.statement(depth) for _ in range(self.random.randint(count // 2, count))]
        self.variables = outer
        return "{\n" + "\n".join(text for text, _ in pieces) + "\n}", lambda t: [run(t) for _, run in pieces]

    def statement(self, depth):
        makers = [self.declaration, self.assignment, self.assignment, self.atomic, self.jump]
        makers += [self.loop, self.loop, self.branches] if depth > 0 else []
        return self.random.choice(makers)(depth)

    def declaration(self, _):
        name, kind = self.name(), self.random.choice(["scalar", "array", "pointer"])
        text, find = self.place(1)
        # No pointer can lead to one component of a vector.
        if kind != "pointer" or ".v" in text:
            kind = kind.replace("pointer", "scalar")
            text, find = f"var {name}: {'i32' if kind == 'scalar' else 'array<i32, 4>'};", lambda t: ([0] * 4, 0)
        else:
            text = f"let {name} = &{text};"
        self.variables.append((name, kind))
        return text, lambda t: t.places.update({name: find(t)})

    def assignment(self, _):
        (target, find), (text, value) = self.place(2), self.number(2)
        symbol, apply = self.random.choice([("", lambda a, b: b), *OPERATORS.items()])

        def run(t):
            cells, at = find(t)
            cells[at] = wrap(apply(cells[at], value(t)))

        return f"{target} {symbol}= {'u32' * (len(symbol) == 2)}({text});", run

    def atomic(self, _):
        text, value = self.number(2)
        if self.random.random() < 0.5:
            return f"atomicAdd(&totals[4], {text});", lambda t: t.totals.__setitem__(4, wrap(value(t) + t.totals[4]))
        return f"atomicAdd(&shared_total, {text});", lambda t: t.shared.append(value(t))

    def jump(self, _):
        text, holds = self.condition(1)
        word = self.random.choice(["break", "continue", "return"] if self.in_loop else ["return"])

        def run(t):
            if holds(t) and t.given % 3 == 0:
                raise Jump(word)

        return f"if ({text} && given[me] % 3 == 0) {{ {word}; }}", run

    def loop(self, depth):
        k, (text, turns) = self.name(), self.number(1)
        outer, self.in_loop = self.in_loop, True
        body, run_body = self.block(depth - 1, 5)
        self.in_loop = outer

        def run(t):
            for _ in range(turns(t) & 3):
                try:
                    run_body(t)
                except Jump as jump:
                    if jump.args[0] == "return":
                        raise
                    if jump.args[0] == "break":
                        break

        forms = [
            f"for (var {k} = {text} & 3; {k} > 0; {k}--) {body}",
            f"var {k} = {text} & 3; while {k} > 0 {{ {k} -= 1; {body} }}",
            f"var {k} = {text} & 3; loop {{ if {k} == 0 {{ break; }} {body} continuing {{ {k}--; break if {k}<0; }}}}",
        ]
        return self.random.choice(forms), run

    def branches(self, depth):
        count = self.random.choice([1, 2, 10])
        links = [(*self.condition(count < 10), *self.block(depth - 1 if count < 10 else 0, 2)) for _ in range(count)]
        last, otherwise = self.block(0)
        text = "".join(f"if {condition} {body} else " for condition, _, body, _ in links) + last
        return text, lambda t: next((run for _, holds, _, run in links if holds(t)), otherwise)(t)


# The parameters, the thread's number from them, and whether that needs a grid of one dimension.
WAYS = [
    ("@builtin(global_invocation_id) id: vec3u", "(id.z * GRID.y + id.y) * GRID.x + id.x", False),
    ("@builtin(workgroup_id) g: vec3u, @builtin(local_invocation_index) k: u32", "g.x * SIZE.x + k", True),
    ("ids: Ids", "dot(ids.group * SIZE + ids.local, vec3u(1, GRID.x, GRID.x * GRID.y))", False),
]


@pytest.mark.parametrize("seed", range(240 if settings.get_current_profile_name() == "thorough" else 18))
def test_random_shaders(gpu, seed):
    generator = Generator(seed)
    parameters, number, is_flat = WAYS[seed % 3]
    is_flat = is_flat or seed % 4 == 0
    size, grid = ((32, 1, 1), (75, 1, 1)) if is_flat else ((4, 4, 2), (5, 5, 3))
    body, run = generator.block(2, 8)
    # With a barrier the spare threads run too, and only what they do to arrays is harmless.
    has_barrier = is_flat and seed % 2 == 0
    end = (
        "workgroupBarrier(); records[me].a = atomicLoad(&shared_total) + calls;"
        if has_barrier
        else "records[me].a = calls;"
    )
    source = f"""{DECLARATIONS}
        struct Ids {{ @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u }}
        const SIZE = vec3u{size}; const GRID = vec3u{grid};
        fn work(me: u32) {body}
        @compute @workgroup_size(SIZE.x, SIZE.y, SIZE.z) fn main({parameters}) {{
          let me = {number};
          if ({"me < 75" if has_barrier else "true"}) {{ work(me); }}
          {end}
        }}"""
    given = numpy.random.default_rng(seed).integers(-100, 100, 75, "int32")
    records = numpy.random.default_rng(seed + 1).integers(-(2**31), 2**31, (75, WORDS), "int32")

    expected, totals, groups = records.tolist(), [0] * 5, [[], [], []]
    for me, record in enumerate(expected):
        thread = SimpleNamespace(
            given=int(given[me]), record=record, totals=totals, shared=groups[me // 32], calls=0, places={}
        )
        try:
            run(thread)
        except Jump as jump:
            assert jump.args == ("return",)
        record[0] = thread.calls
    for me, record in enumerate(expected * has_barrier):
        record[0] = wrap(record[0] + sum(groups[me // 32]))

    ours = numpy.zeros(5, "int32")
    wgx.run_kernel(source, given=given, records=records, totals=ours, threads=None if is_flat and seed % 5 else grid)
    assert (records.tolist(), ours.tolist()) == (expected, totals), source
