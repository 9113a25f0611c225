import sys

sys.path.append("..")
from check import expect

expect({"room.txt": "We meet in room 30."})
