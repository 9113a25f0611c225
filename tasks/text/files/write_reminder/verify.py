import sys

sys.path.append("..")
from check import expect

expect({"reminder.txt": "Call the bank"})
