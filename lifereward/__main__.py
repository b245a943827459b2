"""`python -m lifereward`."""

from lifereward.cli import main

if __name__ == "__main__":
    main()
