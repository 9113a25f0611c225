"""A real program on a real pseudo-terminal, with the screen that it draws."""

import os
import signal
import time

import pexpect
import pyte


def _restore_terminal_signals():
    """`nohup` and `&` make the tests ignore these, and the program would inherit that."""
    for number in (signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    def __init__(self, command, env=None, cwd=None, size=(100, 30), answers=None):
        self._answers = answers or {}
        self.screen = pyte.Screen(*size)
        self.written = b""
        self._stream = pyte.ByteStream(self.screen)
        env = os.environ | {"TERM": "xterm-256color", "M3INSPECT_IMAGES": "blocks"} | (env or {})
        env = {name: value for name, value in env.items() if value is not None}
        program, *arguments = map(str, command)
        self.process = pexpect.spawn(
            program, arguments, env=env, cwd=cwd, dimensions=size[::-1], preexec_fn=_restore_terminal_signals
        )
        self.process.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def text(self):
        if self.screen.dirty:
            self._text = "\n".join(self.screen.display)
            self.screen.dirty.clear()
        return self._text

    def send(self, keys):
        self.process.send(keys)

    def wait_for(self, text):
        self.until(lambda: text in self.text)

    def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self._read() and time.monotonic() < deadline, f"it never happened in:\n{self.text}"

    def shows_before_the_end(self, text, seconds):
        deadline = time.monotonic() + seconds
        while text not in self.text:
            assert time.monotonic() < deadline, f"it never happened in:\n{self.text}"
            if not self._read():
                return False
        return True

    def wait(self, seconds=60):
        deadline = time.monotonic() + seconds
        while self._read():
            assert time.monotonic() < deadline, f"the program did not end:\n{self.text}"
        return self.process.wait()

    def _read(self):
        try:
            data = self.process.read_nonblocking(1 << 16, timeout=0.1)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.written += data
        for question, answer in self._answers.items():
            if question in data:
                self.send(answer)
        self._stream.feed(data)
        return True
