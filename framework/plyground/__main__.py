"""`python -m plyground`, for where the `plyground` script is not on the PATH."""

from plyground.cli.main import main

if __name__ == "__main__":
    main()
