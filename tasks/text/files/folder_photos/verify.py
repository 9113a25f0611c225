import sys

sys.path.append("..")
from check import FOLDER, expect

expect({"old/photos": FOLDER})
