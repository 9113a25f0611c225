"""The commands that show a run: the app, diagnoses, scores and single tasks."""
