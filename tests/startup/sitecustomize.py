"""Python runs this at the start of each program that the tests start, as this folder is on PYTHONPATH.

With Python's defaults, half of the time for importing a large library goes to the garbage collector.
"""

import atexit
import gc

gc.set_threshold(200_000, 10, 100)
atexit.register(gc.freeze)
