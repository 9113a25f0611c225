import sys

sys.path.append("..")
from check import expect

expect({}, reply_holds="4821")
