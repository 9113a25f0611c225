"""Each use case once, under the command line, the app and the Python functions."""
