"""`python -m sparring.tools` is the `sparring` command."""

import sys

from sparring.tools.cli import main

if __name__ == "__main__":
    sys.exit(main())
