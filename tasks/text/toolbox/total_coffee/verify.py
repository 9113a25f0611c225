import sys

sys.path.append("..")
from check import expect

expect(45.15)
