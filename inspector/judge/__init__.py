"""Models' verdicts on trajectories: the ensemble, the rules judge, hygiene and curation."""
