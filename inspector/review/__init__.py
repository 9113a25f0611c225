"""People's verdicts, waivers and rulings on pairs, and how far they agree."""
