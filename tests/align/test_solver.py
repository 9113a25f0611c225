import subprocess
import sys

PROGRAM = """
import sys
from array import array
from inspector.align.alignment import Bucket, assign

# Taking the best cell first would leave the second gold call without a pair.
pairs = assign([Bucket("tool", (0, 1), (0, 1), array("f", [0.9, 0.8, 0.7, 0.1]).tobytes())], 0.6)
print([(pair.gold, pair.model) for pair in pairs], "scipy.optimize" in sys.modules)
from scipy.optimize import linear_sum_assignment
print(linear_sum_assignment([[1, 0], [0, 1]])[1])
"""


def test_calls_are_assigned_without_importing_all_of_scipy_optimize_which_still_works_afterwards():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines() == ["[(0, 1), (1, 0)] False", "[1 0]"], done.stderr
