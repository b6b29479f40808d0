"""Starting `kotilo review` or `kotilo label`, and making the page's own requests."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.request import ProxyHandler, Request, build_opener


@dataclass
class Served:
    process: subprocess.Popen
    address: str
    printed: str

    def ask(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = Request(f"{self.address}api/{path}", data, headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    def stop(self):
        """Press Ctrl-C, and return all that was printed."""
        self.process.send_signal(signal.SIGTERM)
        self.printed += self.process.communicate(timeout=300)[0]
        assert self.process.returncode == 0, self.printed
        return self.printed


@contextmanager
def served(*arguments, folder=None):
    command = [sys.executable, "-m", "kotilo", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            printed = ""
            while not (found := re.search(r"http://127\S+", printed)):
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield Served(process, found[0], printed)
        finally:
            process.kill()


def name_rounds(ask, truth):
    """Answer all that `kotilo label` asks, as `truth` names an id.

    After each round, yield the share named, the true accuracy of the rest, and the
    page's own account.
    """
    state = ask("state")
    classes = [truth(each) for each in state["ids"]]
    while True:
        answers = [{"row": r, "was": "", "name": classes[r]} for r in state["asked"]]
        standing = ask("names", {"answers": answers})["standing"]
        state = ask("state") if standing["is_finished"] else ask("learn", {})
        rest = [row for row in range(len(classes)) if str(row) not in state["names"]]
        guesses = [state["suggested"][c[0]] if c else "" for c in state["likeliest"]]
        right = sum(guesses[row] == classes[row] for row in rest)
        yield 1 - len(rest) / len(classes), right / len(rest) if rest else 1, standing
        if standing["is_finished"]:
            return
