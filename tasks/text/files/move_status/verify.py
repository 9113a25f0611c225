import sys

sys.path.append("..")
from check import GONE, expect

expect({"status.txt": GONE, "old/status.txt": "The shop is closed."})
