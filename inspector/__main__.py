"""Lets `python -m inspector` stand for `m3inspect`."""

from inspector.cli.main import main

main()
