"""Says whether a failure was an error of seeing or of reasoning: by rules, by a model or by a person."""
