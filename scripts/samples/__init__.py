"""Makes tasks/ and sample_runs/: run `python -m scripts.samples` from the repository's root."""
