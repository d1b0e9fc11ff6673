"""Makes `python -m swashplate` the command."""

from swashplate.cli.main import run

if __name__ == "__main__":
    run()
