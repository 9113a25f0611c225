"""One attempt as HTML: a page of its own, or a part of a comparison's report."""

PAGE_START = rb'<!doctype html>.*name="generator" content="m3inspect"'
"""Recognises a page of ours, which a command may replace."""
