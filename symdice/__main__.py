"""`python -m symdice` is the `symdice` command."""

from symdice.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
