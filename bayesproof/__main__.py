"""`python -m bayesproof`."""

from bayesproof.cli import main

if __name__ == "__main__":
    main()
