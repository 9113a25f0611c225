"""The checks of an attempt, each a function from an attempt and its gold to findings. `table` lists them."""
