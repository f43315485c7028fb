"""`python -m playlearn`."""

from playlearn.cli import main

main()
