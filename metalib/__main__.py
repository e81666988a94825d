"""Lets ``python -m metalib`` stand for the command ``metalib``."""

from metalib.cli import main

if __name__ == "__main__":
    main()
