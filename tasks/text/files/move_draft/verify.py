import sys

sys.path.append("..")
from check import GONE, expect

expect({"draft.txt": GONE, "minutes.txt": "Minutes of the March meeting."})
