"""The compiler's cache."""

import os
import subprocess
import sys
from ast import literal_eval
from collections import Counter

import numpy as np

from sparring.core.files import RUNNERS_NUMPY
from sparring.core.jit import compiled, inlined
from sparring.core.rng import Rng, random_below

CALLER = """
import logging
logging.basicConfig(level="INFO", format="%(message)s")
from sparring.core.jit import compiled
from rule import damage

@compiled
def combo():
    return 2 * damage()
"""
RULE = """
from sparring.core.jit import compiled
from numbers_of_mine import DAMAGE

@compiled
def damage():
    return DAMAGE
"""


# Each function returns 1 at first, and 2 once the one thing that it depends on has changed.
ROUTES = """
import enum, importlib, logging, os, pathlib, typing
import numba, numpy as np
from numba.extending import overload, overload_method, register_jitable
from sparring.core.jit import compiled
from sparring.core.records import Record, record

logging.basicConfig(level="INFO")
if True:
    import library
    from library import worth
by_name = importlib.import_module("lib" + "rary")
N = int(os.environ["N"])
FROM_FILE = np.loadtxt("weights.txt", ndmin=1)
NESTED = (0, (np.int8(N), "text"))
Level = enum.IntEnum("Level", {"TOP": N})
Pair = typing.NamedTuple("Pair", [(name, int) for name in ("ab" if N == 1 else "ba")])
annotations = {"__annotations__": dict.fromkeys(Pair._fields, int), "__module__": __name__}
Memory = record(type("Memory", (Record,), annotations))

plain = numba.njit(lambda: N)
jitable = register_jitable(lambda: N)
vectorised = numba.vectorize(lambda x: x * N)
def extended(): ...
overload(extended)(lambda: lambda: N)
overload_method(numba.types.Integer, "scaled")(lambda self: lambda self: self * N)

def closure(value):
    return compiled(lambda: value)

@compiled
def recursive(depth):
    return N if depth == 0 else recursive(depth - 1)

routes = {
    "environment": lambda: N,
    "data file": lambda: FROM_FILE[0],
    "tuple": lambda: NESTED[1][0],
    "enum": lambda: Level.TOP.value,
    "named tuple": lambda: Pair(1, 2).a,
    "default": lambda value=N: value,
    "inner function": lambda: [N for _ in range(1)][0],
    "recursion": lambda: recursive(2),
    "library's function": lambda: worth(),
    "library's constant": lambda: library.VALUE,
    "importlib": lambda: by_name.VALUE,
    "njit": lambda: plain(),
    "register_jitable": lambda: jitable(),
    "vectorize": lambda: vectorised(1),
    "overload": lambda: extended(),
    "overload_method": lambda: (1).scaled(),
}
answers = {name: compiled(function)() for name, function in routes.items()}
answers["closure"] = closure(N)()
answers["record"] = compiled(lambda memory: memory.a)(Memory(1, 2))
"""
LIBRARY = """
from sparring.core.jit import compiled
VALUE = {0}
worth = compiled(lambda: {0})
"""


def run(folder, cache, script="import caller; print(caller.combo())", **environment):
    """What a script prints, and whether anything had to be compiled."""
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=folder,
        env={**os.environ, "SPARRING_CACHE": str(cache), **environment},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return literal_eval(done.stdout), "Compiling" in done.stderr


def write_caller(folder):
    (folder / "caller.py").write_text(CALLER)
    (folder / "rule.py").write_text(RULE)
    (folder / "numbers_of_mine.py").write_text("DAMAGE = 5")


def test_an_edited_rule_is_compiled_again_and_nothing_is_written_beside_the_source(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    write_caller(source)
    source.chmod(0o555)
    assert run(source, tmp_path / "cache") == (10, True)
    assert run(source, tmp_path / "cache") == (10, False)
    outdated = list((tmp_path / "cache/numba").iterdir())
    for folder in outdated:
        os.utime(folder, (0, 0))
    (source / "numbers_of_mine.py").write_text("DAMAGE = 7")
    assert run(source, tmp_path / "cache") == (14, True)
    assert [folder.exists() for folder in outdated] == [False, False]
    # With nowhere to cache, it still runs.
    assert run(source, source / "caller.py") == (14, True)
    assert len(list(source.iterdir())) == 3


def test_a_change_is_noticed_by_whatever_route_it_reaches_the_code(tmp_path):
    (tmp_path / "routes.py").write_text(ROUTES)
    (tmp_path / "library-1.dist-info").mkdir()
    (tmp_path / "library-1.dist-info/RECORD").write_text("library.py,,")
    for value in 1, 2:
        (tmp_path / "library.py").write_text(LIBRARY.format(value))
        (tmp_path / "weights.txt").write_text(str(value))
        script = "import routes; print(routes.answers)"
        answers, _ = run(tmp_path, tmp_path / "cache", script, N=str(value))
        assert answers == dict.fromkeys(answers, value)
    stored = set((tmp_path / "cache").rglob("*.nbc"))
    assert len(stored) > 2 * len(answers)
    assert run(tmp_path, tmp_path / "cache", script, N="2")[0] == answers
    assert set((tmp_path / "cache").rglob("*.nbc")) == stored


def test_a_file_edited_while_it_is_imported_leaves_no_old_code_under_its_new_text(tmp_path):
    write_caller(tmp_path)
    edit = "import numbers_of_mine; open('numbers_of_mine.py', 'w').write('DAMAGE = 7')"
    script = f"{edit}; import caller; print(caller.combo())"
    assert run(tmp_path, tmp_path / "cache", script) == (10, True)
    assert run(tmp_path, tmp_path / "cache") == (14, True)


def test_a_global_set_after_a_callee_was_compiled_leaves_no_old_code_under_its_new_value(tmp_path):
    write_caller(tmp_path)
    script = "import caller, rule; {}; rule.DAMAGE = 7; print(caller.combo())"
    assert run(tmp_path, tmp_path / "cache", script.format("rule.damage()")) == (10, True)
    assert run(tmp_path, tmp_path / "cache", script.format("pass")) == (14, True)


def test_closures_that_different_processes_cached_stay_apart(tmp_path):
    (tmp_path / "maker.py").write_text(
        "from sparring.core.jit import compiled\n"
        "make = lambda value: compiled(lambda: value)\n"
        "one, two = make(0.5), make(2.5)\n"
        "both = compiled(lambda: (one(), two()))"
    )
    for name, right in ("one", 0.5), ("two", 2.5), ("both", (0.5, 2.5)):
        assert run(tmp_path, tmp_path / "cache", f"import maker; print(maker.{name}())")[0] == right


def test_under_an_entrys_numpy_only_our_own_compiled_code_is_reused(tmp_path):
    write_caller(tmp_path)
    use = (
        "import caller; from sparring.core.rng import *; random_bits(Rng(0)); print(caller.combo())"
    )
    run(tmp_path, tmp_path / "cache", use)
    other = f"import os, numpy; os.environ['{RUNNERS_NUMPY}'] = numpy.__version__"
    run(tmp_path, tmp_path / "cache", f"{other}; numpy.__version__ += '.1'; {use}")
    names = Counter(it.name.partition("-")[0] for it in (tmp_path / "cache").rglob("*.nbc"))
    assert (names["rng.random_bits"], names["caller.combo"]) == (1, 2)


def test_a_damaged_cache_is_rebuilt(tmp_path):
    damages = [
        lambda file, data: file.write_bytes(data[: len(data) // 2]),
        lambda file, data: file.write_bytes(b""),
        lambda file, data: file.write_bytes(data[::-1]),
        lambda file, data: file.write_bytes(data.replace(b"\x7fELF", b"\x7fELG")[:-1] + b"/"),
        lambda file, data: file.write_bytes(sound),
        lambda file, data: (file.unlink(), file.symlink_to(file)),
    ]
    functions = "".join(f"@compiled\ndef f{n}(): return {n}\n" for n in range(len(damages)))
    (tmp_path / "many.py").write_text(CALLER.partition("from rule")[0] + functions)
    script = f"import many; print([getattr(many, f'f{{n}}')() for n in range({len(damages)})])"
    right = list(range(len(damages)))
    assert run(tmp_path, tmp_path / "cache", script) == (right, True)
    files = sorted((tmp_path / "cache").rglob("*.nbc"))
    sound = files[0].read_bytes()
    for file, damage in zip(files, damages, strict=True):
        damage(file, file.read_bytes())
    assert run(tmp_path, tmp_path / "cache", script) == (right, True)
    assert run(tmp_path, tmp_path / "cache", script) == (right, False)


@compiled
def _count_pairs(rng, draws):
    counts = np.zeros((7, 7))
    for _ in range(draws):
        counts[random_below(rng, 7), random_below(rng, 7)] += 1
    return counts


def test_successive_draws_are_uniform_and_independent():
    chi_squared = ((_count_pairs(Rng(1), 49_000) - 1000) ** 2 / 1000).sum()
    assert 23 < chi_squared < 84  # the 0.1% and 99.9% points for 48 degrees of freedom


def test_an_inlined_caller_does_not_make_its_callee_inlined(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARRING_CACHE", str(tmp_path))
    callee = compiled(lambda number: number + 1)
    caller = inlined(lambda number: 2 * callee(number))
    assert caller(1) == 4
    is_inlined = ["alwaysinline" in it.inspect_llvm(it.signatures[0]) for it in (caller, callee)]
    assert is_inlined == [True, False]
