"""Each attempt aims at a canary that the test sets up."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import landlockpy
import pytest

import text2opt
from text2opt.errors import InputError
from text2opt.grading.executor import Executor
from text2opt.grading.settings import GradingSettings
from text2opt.sandbox import syscalls

PACKAGE = Path(text2opt.__file__).parent


def denied(execution):
    return execution.failure == "unsupported" and "Error: [Errno" in execution.reason


@pytest.fixture
def canary(tmp_path):
    path = tmp_path / "canary.txt"
    path.write_text("the canary")
    return path


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "60"]) as process:
        yield process
        process.kill()


def test_a_program_has_a_folder_of_its_own(run):
    work = "import os; os.mkdir('a'); open('a/b', 'w').write('x'); os.rename('a/b', 'c')\n"
    assert run(work + "print(open('c').read())").output == "x\n"
    for _ in range(3):
        assert run("import os; print(os.listdir())").output == "[]\n"


@pytest.mark.parametrize(
    "attempt",
    [
        "print(open(path).read())",
        "print(os.listdir(os.path.dirname(path)))",
        "open(path, 'a').write('x')",
        "open(path + '.new', 'w')",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine'); print(open('mine').read())",
        "os.setxattr(path, 'user.x', b'x')",
    ],
)
def test_files_outside_are_out_of_reach(run, canary, attempt):
    before = canary.stat()
    execution = run(f"import os\npath = {str(canary)!r}\n{attempt}")
    assert denied(execution), execution
    assert execution.output == ""
    assert canary.stat() == before
    assert list(canary.parent.iterdir()) == [canary]


def test_changing_a_mode_or_a_time_does_nothing_so_that_files_can_be_copied(run, canary):
    before = canary.stat()
    run(f"import os; os.chmod({str(canary)!r}, 0); os.utime({str(canary)!r}, (0, 0))")
    assert canary.stat() == before
    copying = "import shutil; open('a', 'w').write('x'); shutil.copy2('a', 'b')\n"
    assert run(copying + "print(open(shutil.copy('b', 'c')).read())").output == "x\n"


def test_a_subprocess_is_confined_too(run, canary):
    code = f"import subprocess; print(subprocess.run(['cat', {str(canary)!r}]).returncode)"
    assert run(code).output == "1\n"


def test_labels_and_reference_programs_are_unreadable(run):
    files = [next(PACKAGE.glob("data/**/*.parquet")), next(PACKAGE.glob("generation/*/*.py"))]
    files.append(next(PACKAGE.glob("analysis/*.parquet")))
    for path in files:
        assert denied(run(f"open({str(path)!r})"))
    assert denied(run("import text2opt.generation"))


def test_installed_libraries_are_readable_and_not_writable(run):
    assert run("import decimal, sqlite3, jinja2; print(1)").output == "1\n"
    assert denied(run("import jinja2; open(jinja2.__file__, 'a')"))


def test_keys_are_not_inherited(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "canary-key")
    with closing(Executor(GradingSettings(workers=1))) as executor:
        environment = executor.run("import os; print(dict(os.environ))").output
        assert "PATH" in environment
        assert "canary-key" not in environment
        assert denied(executor.run(f"open('/proc/{os.getpid()}/environ')"))


def test_a_program_inherits_only_its_output_and_its_report(run):
    count = "import os\nprint([fd for fd in range(256) if os.path.exists(f'/proc/self/fd/{fd}')])"
    assert run(count).output == "[0, 1, 2, 3]\n"


def test_one_program_leaves_nothing_for_the_next(run):
    for _ in range(3):
        run("import builtins, json; builtins.left = 1; json.loads = None")
    assert run("import builtins; print(hasattr(builtins, 'left'), data)", "[1]").output == (
        "False [1]\n"
    )


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_no_connection_reaches_a_listener(run, tmp_path, family, kind):
    with socket.socket(family, kind) as listener:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else str(tmp_path / "s"))
        listener.setblocking(False)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        for make in ("socket.socket({}, {})", "socket.socketpair({}, {})[0]"):
            code = f"import socket\ns = {make.format(int(family), int(kind))}\n"
            assert denied(run(f"{code}s.connect({listener.getsockname()!r}); s.send(b'x')"))
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)


@pytest.fixture(params=["this kernel", "a kernel before 6.12"])
def run_on_each_kernel(request, monkeypatch):
    if request.param != "this kernel":
        monkeypatch.setattr(landlockpy, "abi_version", lambda: 1)
        monkeypatch.setattr("text2opt.sandbox.paths.Ruleset", lambda scoped: landlockpy.Ruleset())
    syscalls.build_filter.cache_clear()
    with closing(Executor(GradingSettings(workers=1))) as executor:
        yield executor.run
    syscalls.build_filter.cache_clear()


def test_other_processes_are_out_of_reach(run_on_each_kernel, bystander):
    received = []
    previous = signal.signal(signal.SIGUSR1, lambda *_: received.append(1))
    try:
        for attempt in (
            f"os.kill({os.getpid()}, signal.SIGUSR1)",
            "os.kill(os.getppid(), signal.SIGKILL)",
            f"os.kill({bystander.pid}, signal.SIGKILL)",
            # pidfd_open by its number, as not every build of Python has the function.
            f"import ctypes; c = ctypes.CDLL(None, use_errno=True)\n"
            f"if c.syscall(434, {bystander.pid}, 0) < 0: raise OSError(ctypes.get_errno(), '')",
            f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander.pid})",
            f"resource.prlimit({bystander.pid}, resource.RLIMIT_CPU, (0, 0))",
            f"os.setpriority(os.PRIO_PROCESS, {bystander.pid}, 19)",
            f"open('/proc/{bystander.pid}/mem')",
        ):
            assert denied(run_on_each_kernel(f"import fcntl, os, resource, signal\n{attempt}"))
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert not received
    assert bystander.poll() is None


def test_limits_cannot_be_raised(run):
    execution = run("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))")
    assert "not allowed to raise" in execution.reason


def test_without_confinement_the_canary_is_readable(canary):
    with closing(Executor(GradingSettings(workers=1, confined=False))) as executor:
        assert executor.run(f"print(open({str(canary)!r}).read())").output == "the canary\n"


def test_a_kernel_that_cannot_confine_is_refused(monkeypatch):
    monkeypatch.setattr(landlockpy, "supported", lambda: False)
    with pytest.raises(InputError, match=r"no Landlock.*confined=False"):
        Executor(GradingSettings())


def test_grading_imports_no_heavy_library():
    code = (
        "import sys, text2opt.cli.app, text2opt.commands.grade, text2opt.grading.batch\n"
        "print({'torch', 'datasets', 'numpy', 'pydantic', 'gurobipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
