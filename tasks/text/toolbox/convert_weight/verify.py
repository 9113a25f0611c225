import sys

sys.path.append("..")
from check import expect

expect(69.8532)
