"""`python -m symdice` is the `symdice` command."""

from symdice.cli import run

if __name__ == "__main__":
    run()
