"""Start the window, or run a command: `python main.py` is the same as `nnbuilder`."""

import sys

from nnbuilder.__main__ import main

if __name__ == "__main__":
    sys.exit(main())
