"""`accelerate launch training/iterate.py ARGS` is `lifereward iterate ARGS`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])  # this checkout's packages

    from lifereward.cli import main

    main(["iterate", *sys.argv[1:]])
