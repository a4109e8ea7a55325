"""A `grade` or `eval` run of right programs, each with its own optimum, for a test to disturb."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.programs import fenced, worth

TEXT2OPT = str(Path(sys.executable).with_name("text2opt"))

# Reads its instance from a file and writes another, so that it depends on the disk.
_USES_FILES = """
import json, pathlib, time
pathlib.Path("copy.json").write_text(pathlib.Path("data.json").read_text())
time.sleep({pause})
""" + worth("json.load(open('copy.json'))['optimum']")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def whole_rows(path):
    lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith(b"\n")]


class Run:
    def __init__(self, command, count, server, folder, processes, pause=0.0):
        self.command, self.count, self.server = command, count, server
        self.output, self.temporary = folder / "out", folder / "tmp"
        self.temporary.mkdir()
        self.launcher = [TEXT2OPT]
        self._processes = processes
        reply = fenced(_USES_FILES.format(pause=pause))
        server.respond = lambda seen: reply
        rows = (
            {"id": f"q{n}", "question": f"Number {n}.", "answer": n, "response": reply}
            | {"data": {"notes": "x" * 9000, "optimum": n}}
            for n in range(count)
        )
        self.source = folder / "input.jsonl"
        self.source.write_text("".join(json.dumps(row) + "\n" for row in rows))
        asking = ["--dataset", self.source, "--model=openai/m", f"--base-url={server.url}"]
        self.arguments = [self.source] if command == "grade" else [*asking, "--concurrency=2"]

    def start(self):
        process = psutil.Popen(
            [*self.launcher, self.command, *self.arguments, "-o", self.output, "--workers=2"],
            env={**os.environ, "TMPDIR": str(self.temporary)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._processes.enter_context(process)
        self._processes.callback(lambda: process.poll() is None and process.kill())
        return process

    def finish(self, process=None, status=0):
        """Returns what it wrote to standard error."""
        process = process or self.start()
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == status, errors
        assert "Traceback" not in errors
        return errors

    def results(self):
        return whole_rows(self.output / "results.jsonl")

    def await_results(self, count, process):
        eventually(lambda: len(self.results()) >= count or process.poll() is not None)

    def asked(self):
        """How often the model was asked each prompt."""
        return Counter(seen.prompt for seen in self.server.seen)

    def assert_whole(self):
        """Every problem has one verdict, the right one, and the folder's files agree."""
        ids = [f"q{n}" for n in range(self.count)]
        rows = [(row["id"], row["verdict"], row["objective"]) for row in self.results()]
        assert rows == [(id, "correct", n) for n, id in enumerate(ids)]
        summary = json.loads((self.output / "summary.json").read_text())
        assert (summary["verdicts"], summary["complete"]) == ({"correct": self.count}, True)
        assert not list(self.output.glob(".*"))
        if self.command == "grade":
            (copy,) = self.output.glob("responses-copy-*")
            assert copy.read_bytes() == self.source.read_bytes()
            return
        assert summary["usage"]["calls"] == self.count
        responses = whole_rows(self.output / "responses.jsonl")
        assert sorted(row["id"] for row in responses) == sorted(ids)
        calls = Counter(row["problem"] for row in whole_rows(self.output / "calls.jsonl"))
        assert set(calls.values()) == {1}
