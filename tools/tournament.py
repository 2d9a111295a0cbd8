"""`python tools/tournament.py ...` is `sparring tournament ...`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python puts this folder first on the path, where its modules would hide a bot's own.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).resolve().parent]
    try:
        from sparring.tools.cli import main
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install sparring first: in its folder, run `pip install .`")
    sys.exit(main(["tournament", *sys.argv[1:]]))
