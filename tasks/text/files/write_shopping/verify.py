import sys

sys.path.append("..")
from check import expect

expect({"shopping.txt": "Buy milk"})
