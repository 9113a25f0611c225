import sys

sys.path.append("..")
from check import expect

expect(2851)
