import sys

sys.path.append("..")
from check import expect

expect({"status.txt": "The shop is open."})
