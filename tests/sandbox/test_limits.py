"""A program that misbehaves costs one verdict and nothing more."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

from tests.programs import fenced, worth
from text2opt.grading.executor import Executor
from text2opt.grading.grader import Grader
from text2opt.grading.graders import warm_grader
from text2opt.grading.references import as_reference
from text2opt.grading.settings import GradingSettings
from text2opt.sandbox import scratch
from text2opt.sandbox.limits import Limits

FORK = "import os, time\n"
THREAD_ALONE = """import ctypes, threading, time
threading.Thread(target=time.sleep, args=(99,)).start()
ctypes.CDLL(None).pthread_exit(0)"""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@pytest.mark.parametrize(
    ("code", "timeout", "verdict", "reason"),
    [
        ("while True: pass", 0.3, "timeout", "0.3 s of CPU"),
        (FORK + "os.fork()\nwhile True: pass", 0.3, "timeout", "CPU"),
        ("import time; time.sleep(1000)", 0.2, "timeout", "waited"),
        (THREAD_ALONE, 0.2, "timeout", "waited"),
        ("while True: print('x' * 10000)", 20, "resource_limit", "64 MB"),
        ("import os\nwhile True: os.write(2, bytes(10**5))", 20, "resource_limit", "64 MB"),
        ("open('f', 'wb').write(bytes(10**8))", 20, "resource_limit", "64 MB"),
        ("for i in range(10**7): open(f'f{i}', 'w')", 20, "resource_limit", "files"),
        ("def f(): f()\nf()", 20, "runtime_error", "RecursionError"),
        ("x = bytearray(2**33)", 20, "resource_limit", "memory"),
        ("x = []\nwhile True: x.append(bytes(2**26))", 20, "resource_limit", "memory"),
        (FORK + "for _ in range(6): os.fork()\ntime.sleep(99)", 20, "resource_limit", "processes"),
        (FORK + "if not os.fork(): os.setsid(); time.sleep(99)", 20, "no_solve", ""),
        (FORK + "for _ in range(3000): os.mkdir('d'); os.chdir('d')", 20, None, ""),
        ("input()", 20, "runtime_error", "EOFError"),
        ("import os; os._exit(3)", 20, "runtime_error", "status 3"),
        ("import os; os._exit(0)", 20, "no_solve", ""),
        ("import ctypes; ctypes.string_at(0)", 20, "runtime_error", "Segmentation fault"),
        ("import os; os.closerange(0, 99); 1 / 0", 20, "runtime_error", ""),
    ],
)
def test_misbehaviour_is_contained(code, timeout, verdict, reason, marked, capfd, tmp_path):
    mark, alive = marked
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(tmp_path))
        with closing(Executor(GradingSettings(timeout=timeout, workers=1))) as executor:
            execution = executor.run(mark + code)
            assert execution.failure in ([verdict] if verdict else ["no_solve", "resource_limit"])
            assert reason in execution.reason
            assert not alive()
            assert executor.run("import os; print(os.listdir())").output == "[]\n"
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "report",
    [
        b"[" * 100_000,
        b'{"solve": {"status": "optimal", "objective": NaN}}',
        b'{"solve": {"status": "optimal", "objective": "5"}}',
        b'{"solve": {"status": [], "variables": 3}, "failure": 7, "missing": {}}',
        b"\x80\x04K\x05.",
    ],
    ids=["deep", "nan", "text", "types", "pickle"],
)
def test_a_malformed_report_is_no_solve(run, report):
    assert run(_reporting(report)).failure == "no_solve"


def _reporting(report):
    return f"import os; os.pwrite(3, {report!r} + b'\\n', 0)"


def test_a_report_is_read_from_where_those_were_written(run):
    assert run(_reporting(b'{"solve": {"status": "infeasible"}}')).failure == "no_optimum"


def test_a_program_is_charged_for_its_own_time_alone(run):
    busy = "import time\nwhile time.process_time() < 0.3: pass"
    assert run(busy).seconds >= 0.3 > run("pass").seconds > 0


@pytest.mark.parametrize("victim", ["server", "program"])
def test_a_kill_from_outside_loses_no_result(servers, marked, victim):
    mark, alive = marked
    reply = fenced(f"{mark}import time; time.sleep(0.7)\n{worth(5)}")
    with Grader(GradingSettings(workers=1)) as grader, ThreadPoolExecutor(1) as pool:
        result = pool.submit(grader.grade, reply, as_reference(5))
        (program,) = eventually(alive)
        (program if victim == "program" else program.parent()).kill()
        assert result.result().verdict == "correct"
    assert not servers()


# A market split problem, which keeps CBC busy for as long as the test needs.
HARD_FOR_CBC = """
import pulp, random
chance, model = random.Random(0), pulp.LpProblem()
x = pulp.LpVariable.dicts("x", range(50), cat="Binary")
for _ in range(6):
    weights = [chance.randrange(100) for _ in x]
    model += pulp.lpDot(weights, list(x.values())) == sum(weights) // 2
model.solve()
"""


def test_a_solver_process_that_is_killed_again_and_again_is_left_to_be_graded_again(marked):
    mark, alive = marked
    with closing(Executor(GradingSettings(workers=1))) as executor, ThreadPoolExecutor(1) as pool:
        execution = pool.submit(executor.run, mark + HARD_FOR_CBC)
        while not execution.done():
            with suppress(psutil.NoSuchProcess):
                for solver in (child for program in alive() for child in program.children()):
                    if solver.name() == "cbc":
                        solver.kill()
            time.sleep(0.02)
    assert execution.result().failure == "unsupported"
    assert "SIGKILL, as when the machine runs out of memory" in execution.result().reason


def test_a_stalled_server_does_not_time_a_program_out(servers, monkeypatch):
    monkeypatch.setattr(Limits, "waiting_seconds", 0.2)
    with closing(Executor(GradingSettings(workers=1))) as executor:
        executor.run(worth(1))
        (server,) = servers()
        server.suspend()
        threading.Timer(0.5, server.resume).start()
        assert executor.run(worth(2)).objective == 2


def test_an_idle_server_that_died_is_replaced(servers):
    with closing(Executor(GradingSettings(workers=1))) as executor:
        executor.run(worth(1))
        servers()[0].kill()
        assert executor.run(worth(2)).objective == 2


def test_programs_die_with_the_grader_and_their_folder_is_swept(marked, tmp_path, monkeypatch):
    mark, alive = marked
    program = f"{mark}{FORK}os.fork(); time.sleep(99)"
    code = f"from text2opt.grading.grader import Grader; Grader().executor.run({program!r})"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(scratch, "_GRACE_SECONDS", -1)
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as grader:
        eventually(lambda: len(alive()) == 2)
        scratch.remove_abandoned()
        assert list(tmp_path.iterdir())
        grader.kill()
    eventually(lambda: not alive())
    scratch.remove_abandoned()
    assert not list(tmp_path.iterdir())


def objective_of(optimum):
    return warm_grader(GradingSettings(workers=1)).executor.run(worth(optimum)).objective


def test_a_forked_grader_gets_servers_of_its_own():
    assert objective_of(1) == 1
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(objective_of, range(20), chunksize=1) == list(range(20))
    assert objective_of(2) == 2


def test_a_server_that_dies_as_it_starts_is_not_the_programs_fault(monkeypatch):
    monkeypatch.setattr("text2opt.sandbox.worker._BOOTSTRAP", "raise SystemExit(1)")
    with closing(Executor(GradingSettings(workers=1))) as executor:
        execution = executor.run(worth(1))
    assert execution.failure == "ungraded"
    assert "died as it started" in execution.reason
