import sys

sys.path.append("..")
from check import expect

expect(41.8429)
