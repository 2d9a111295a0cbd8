"""`python tools/tournament.py ...` is `sparring tournament ...`."""

import sys

if __name__ == "__main__":
    try:
        from sparring.tools.cli import main
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install sparring first: in its folder, run `pip install .`")
    sys.exit(main(["tournament", *sys.argv[1:]]))
