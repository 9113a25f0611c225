"""One module for each foreign format; `formats/table.py` lists them."""
