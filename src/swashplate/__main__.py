"""Makes `python -m swashplate` the command."""

from swashplate.cli.main import main

if __name__ == "__main__":
    main()
