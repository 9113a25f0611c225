import sys

sys.path.append("..")
from check import expect

expect(3.15)
