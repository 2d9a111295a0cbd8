"""Bots that meddle with the state of their process, each with a harmless twin.

Every bot's moves depend on all of that state. A twin makes the same moves as its meddler,
because both work their moves out before any meddling, and put the state back afterwards.
"""

MEDDLING = {
    "seeds": ("random.seed(1); np.random.seed(1)", "random.setstate(py); np.random.set_state(num)"),
    "draws": ("random.random(); np.random.rand()", "random.setstate(py); np.random.set_state(num)"),
    "folder": ("os.chdir(os.path.dirname(__file__))", "os.chdir(folder)"),
    "numpy_errors": ("np.seterr(all='raise')", "np.seterr(all='warn')"),
    "environment": ("os.environ['MOOD'] = 'cross'", "os.environ.pop('MOOD', None)"),
    "path": ("sys.path.insert(0, 'meddled')", "sys.path[:] = path"),
    "patch": ("math.tau = 1", "math.tau = 2 * math.pi"),
    "decimals": ("decimal.getcontext().prec = 3", "decimal.getcontext().prec = 28"),
    "recursion": ("sys.setrecursionlimit(777)", "sys.setrecursionlimit(limit)"),
    "module": ("import helpers; helpers.BIAS += 1", "import helpers; helpers.BIAS = BIAS"),
}
"""What each bot does at the end of a call, and how it undoes that at the start of its next."""

SOURCE = """
import decimal, math, os, random, sys, zlib
import numpy as np
from sparring.core import Bot
from helpers import BIAS

class Player(Bot):
    def __init__(self, meddles: bool):
        self.meddles, self.saved = meddles, None

    def act(self, view):
        self.on_game_end(None)
        import helpers
        state = [
            random.random(), np.random.rand(), os.path.basename(os.getcwd()), np.geterr()["divide"],
            os.environ.get("MOOD"), "meddled" in sys.path, math.tau, decimal.getcontext().prec,
            sys.getrecursionlimit(), helpers.BIAS,
        ]
        if self.meddles:
            generators = random.getstate(), np.random.get_state()
            self.saved = *generators, os.getcwd(), sys.path[:], sys.getrecursionlimit()
            {meddle}
        return view.legal_actions[zlib.crc32(repr(state).encode()) % len(view.legal_actions)]

    def on_game_end(self, outcome):
        if self.saved:
            (py, num, folder, path, limit), self.saved = self.saved, None
            {undo}
"""


def write_meddlers(folder):
    """A folder for each, with a `helpers.py` of its own. Returns their names, without options."""
    for bias, (name, (meddle, undo)) in enumerate(MEDDLING.items()):
        (folder / name).mkdir()
        (folder / name / "helpers.py").write_text(f"BIAS = {bias}")
        (folder / name / "bot.py").write_text(SOURCE.format(meddle=meddle, undo=undo))
    return {name: f"{folder / name / 'bot.py'}:Player" for name in MEDDLING}
