"""Installs the last commit into empty environments, and uses it outside the checkout.

    .venv/bin/python -m tests.install_matrix [--python PATH] [STEP ...]

Each extra is tried on the core alone and then removed, so that none can hide another's missing
dependency. `trainers` resolves text2opt beside other trainers, a library's own step runs its file
in tests/trainers, and the `lowest` steps test the lower bounds in setup.py. This downloads a lot,
so `make test` leaves it out.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from uv import find_uv_bin

from tests.cluster.network import ADDRESS, Network
from tests.models.server import ChatServer
from tests.programs import fenced, worth
from tests.solvers.dialects import DIALECTS, Problem

ROOT = Path(__file__).resolve().parents[1]
GIT_URL = f"git+{ROOT.as_uri()}"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

EXAMPLES = "--dataset examples/problems.jsonl"
GRADE = f"grade examples/replies.jsonl {EXAMPLES} --timeout 1"
TINY = "transportation --params num_sources=2 --params num_destinations=2 --params rules=none"

BARE_NAMES = """
import datasets, evaluate, text2opt
metric = evaluate.load("opt_exec_match")
for config in ("default", "bind", "binding"):
    rows = datasets.load_dataset("text2opt", config, split="test").select(range(2))
    scores = metric.compute(predictions=rows["solution"], references=rows["reference"])
    assert scores["accuracy"] == 1, scores
assert text2opt.solver_reward(list(rows["solution"]), reference=list(rows["reference"])) == [1, 1]
"""

MERGING = """
import json, text2opt
from team import RIGHT, WORKSHOP, Team, math_model, plan
team = Team({
    "strategy *": plan("profit"),
    "model 1.1": math_model("c + t <= 4", "c <= 2"),
    "model *": math_model("2*c + 2*t <= 8", "2 >= c"),
    "code *": RIGHT,
})
options = {"iterations": 1, "children": 2}
solution = text2opt.solve(WORKSHOP["question"], model=team, strategy="semopt", options=options)
assert solution.objective == 10 and "merged into 1.1" in solution.report, solution
"""

NEEDS_EXTRA = {
    "anthropic": "eval --model anthropic/any --base-url {url} --limit 1 -o refused",
    "hf": f"eval --model hf/{SMALL_MODEL} --limit 1 -o refused",
    "openai": "eval --model openai/any --base-url {url} --limit 1 -o refused",
    "ray": f"{GRADE} --ray auto -o refused",
    "ruler": "ruler generate -n 1 -o refused.jsonl",
    "semopt": "eval --model replay/replayable --strategy semopt --limit 1 -o refused",
    "serve": "serve --port 0",
    "train": f"train sft --model {SMALL_MODEL} -o refused",
    "vllm": "eval --model vllm/any --limit 1 -o refused",
}

# With no floor, the resolver could escape a conflict by choosing an old trainer.
TRAINERS = ("verl[vllm]>=0.9.1", "openrlhf[vllm]>=0.11.2", "verifiers>=0.4")
# All but `train` and `vllm`, whose packages those trainers pin for themselves.
COMPATIBLE_EXTRAS = "anthropic,frameworks,hf,openai,ray,ruler,semopt,serve"

# Each library's requirements, and the extras that its tests need.
LIBRARIES = {
    "inspect": ("inspect-ai>=0.3.299", "openai,frameworks"),
    "verifiers": ("verifiers>=0.4", "openai"),
    "verl": ("verl>=0.9.1 cachetools fastapi", "hf,serve"),  # it counts on vLLM for those two
    "openrlhf": ("openrlhf>=0.11.2", "hf,serve"),
}

# Each step's extras, and what it runs under tests/. The core has a step of its own because extras
# raise what it needs, as OR-Tools does NumPy.
ON_LOWEST_BOUNDS = {
    "lowest": ("", "cli leaderboard files/test_records.py grading/test_metric.py"),
    "lowest-extras": (
        COMPATIBLE_EXTRAS,
        "solvers benchmarks grading models reports ruler solutions strategies cluster",
    ),
    "lowest-train": ("train", "training environment"),
}
NOT_ON_LOWEST_BOUNDS = (
    "test_a_long_reply_holds_up_no_later_request",  # an older transformers ends each batch first
    "test_openai_against_a_real_server",  # needs transformers[serving], which only `dev` has
    # These need an extra that the core's step lacks.
    "test_scale_is_ranked_by_score",
    "test_tools_reach_the_template_and_calls_are_parsed_from_the_tokens",
    "test_a_private_split_shows_no_seed",
    "(test_the_token_in_a_dotenv_file_is_sent and train)",
)

RECORD_A_RUN = """
import text2opt
class Silent(text2opt.Model):
    async def generate(self, request):
        return text2opt.Reply("")
text2opt.run_eval(Silent("any"), "replayable", limit=1)
"""


class Environment:
    def __init__(self, python, folder):
        self.bin, self.work = folder / "venv/bin", folder / "work"
        shutil.copytree(ROOT / "examples", self.work / "examples")
        hidden = ("PYTHON", "OPENAI_", "ANTHROPIC_", "TEXT2OPT_")
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith(hidden)}
        self.variables |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
        self.variables["DEV_PYTHON"] = sys.executable
        # verifiers' own harnesses need uv, and would otherwise install it.
        self.variables["PATH"] += os.pathsep + str(Path(find_uv_bin()).parent)
        if links := os.environ.get("PIP_FIND_LINKS"):  # as where a CPU build of torch is kept
            self.variables.setdefault("UV_FIND_LINKS", ",".join(links.split()))
        for cache in ("HF_ASSETS_CACHE", "HF_DATASETS_CACHE", "HF_MODULES_CACHE"):
            self.variables[cache] = str(folder / cache)
        self.run(python, "-m", "venv", self.bin.parent)
        self.pip("uninstall", "--yes", "setuptools")  # which only some Pythons put there
        # The release that the other tests use. Nothing installs it unless an extra asks for it.
        (torch,) = re.findall(r"^torch==.*", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
        (self.work / "torch.txt").write_text(torch)

    def run(self, *command, status=0):
        done = subprocess.run(
            command, cwd=self.work, env=self.variables, capture_output=True, text=True
        )
        said = done.stdout[-1500:] + done.stderr[-1500:]
        assert done.returncode == status, f"{command} gave {done.returncode}:\n{said}"
        assert "Traceback" not in done.stderr, said
        return done

    def pip(self, *arguments):
        return self.run(self.bin / "pip", *arguments).stdout

    def uv(self, *arguments):
        """`uv pip`, which can choose the lowest versions, and resolve with no wheel downloaded."""
        return self.run(find_uv_bin(), "pip", *arguments, "--python", self.bin / "python").stdout

    def install(self, *requirements):
        self.pip("install", "--no-compile", *requirements)
        self.pip("check")

    def packages(self):
        return set(self.pip("list", "--format=freeze").split())

    def python(self, code):
        self.run(self.bin / "python", "-c", code)

    def text2opt(self, arguments, status=0):
        return self.run(self.bin / "text2opt", *shlex.split(arguments), status=status)

    def summary(self, run):
        return json.loads((self.work / run / "summary.json").read_text())

    @contextmanager
    def extra(self, wheel, name):
        core = self.packages()
        try:
            self.install("--constraint=torch.txt", f"{wheel}[{name}]")
            yield
        finally:
            if added := self.packages() - core:
                self.pip("uninstall", "--yes", *added)
            if replaced := core - self.packages():
                self.install("--no-deps", *replaced)
            assert self.packages() == core


def use_core(env):
    env.text2opt("doctor")
    env.text2opt(f"{GRADE} -o graded")
    assert env.summary("graded")["verdicts"]["correct"] == 2
    env.python(BARE_NAMES)
    env.text2opt("generate jssp -n 1 -o jssp.parquet")
    env.text2opt("verify jssp.parquet")
    env.text2opt("publish --owner someone --dry-run")
    env.text2opt("report graded --analyse --tables markdown,csv,latex")
    assert (env.work / "graded/report.html").exists()


def miss_extras(env):
    env.python(RECORD_A_RUN)
    with ChatServer() as server:
        for extra, command in NEEDS_EXTRA.items():
            said = env.text2opt(command.format(url=server.url), status=2).stderr
            assert f"pip install '.[{extra}]'" in said, said
    write_programs(env, ["cpmpy"])
    done = env.text2opt("grade programs.jsonl -o lacking", status=1)
    assert "pip install" in done.stdout + done.stderr


def write_programs(env, dialects):
    problem = Problem(costs=[3, 2], rows=[([1, 1], 4)], maximise=True)
    rows = ({"response": fenced(DIALECTS[d].program(problem)), "answer": 12} for d in dialects)
    (env.work / "programs.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def use_api(env, provider):
    with ChatServer(lambda seen: fenced(worth(330))) as server:
        model = f"--model {provider}/any --base-url {server.url}"
        env.text2opt(f"eval {model} {EXAMPLES} --ids bakery -o {provider}")
    assert env.summary(provider)["accuracy"] == 1


def use_frameworks(env):
    write_programs(env, [d for d in DIALECTS if "minizinc" not in d or shutil.which("minizinc")])
    env.text2opt("grade programs.jsonl -o frameworks")
    assert env.summary("frameworks")["accuracy"] == 1, env.summary("frameworks")["verdicts"]
    env.text2opt("verify discrete --limit 1")


def use_semopt(env):
    team = (ROOT / "tests/strategies/team.py").read_text().replace("tests.programs", "programs")
    (env.work / "team.py").write_text(team)
    shutil.copy(ROOT / "tests/programs.py", env.work)
    env.python(MERGING)


def use_ruler(env):
    env.text2opt("ruler generate --lengths 1k -n 1 -o samples.jsonl")
    samples = map(json.loads, (env.work / "samples.jsonl").read_text().splitlines())
    replies = ({"id": sample["id"], "response": sample["answer"]} for sample in samples)
    (env.work / "replies.json").write_text(json.dumps(list(replies)))
    env.text2opt("ruler score replies.json --dataset samples.jsonl -o ruler")
    assert env.summary("ruler")["accuracy"] == 1
    env.text2opt("ruler plot ruler -o ruler.png")


def use_ray(env):
    with Network() as network:
        network.add_node(through=[env.bin / "python"])
        arguments = shlex.split(f"{GRADE} --ray {ADDRESS} -o cluster")
        network.run(env.bin / "text2opt", *arguments, cwd=env.work)
    assert env.summary("cluster")["verdicts"]["correct"] == 2


def use_serve(env):
    command = [env.bin / "text2opt", "serve", "--port=0"]
    options = {"cwd": env.work, "env": env.variables, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            reward = f"text2opt.SolverReward(url={url!r})([{worth(3)!r}], reference=[3])"
            env.python(f"import text2opt; assert {reward} == [1]")
        finally:
            server.terminate()


def use_hf(env):
    env.text2opt(f"eval --model hf/{SMALL_MODEL} {EXAMPLES} --limit 1 --max-tokens 4 -o hf")
    assert env.summary("hf")["usage"]["output_tokens"] > 0


def use_train(env):
    env.text2opt(f"generate {TINY} -n 2 -o tiny.parquet")
    step = f"--model {SMALL_MODEL} --dataset tiny.parquet -O max_steps=1 -O lora_rank=2"
    env.text2opt(f"train sft {step} -O per_device_train_batch_size=1 -o sft")
    pair = "-O per_device_train_batch_size=2 -O num_generations=2 -O max_completion_length=2"
    env.text2opt(f"train grpo {step} {pair} -o grpo")
    assert all((env.work / job / "model.safetensors").exists() for job in ("sft", "grpo"))


USES = {
    "openai": lambda env: use_api(env, "openai"),
    "anthropic": lambda env: use_api(env, "anthropic"),
    "frameworks": use_frameworks,
    "semopt": use_semopt,
    "ruler": use_ruler,
    "ray": use_ray,
    "serve": use_serve,
    "hf": use_hf,
    "train": use_train,
}
WHEEL_STEPS = ("wheel", *USES)
STEPS = ("git", "sandbox", *WHEEL_STEPS, "vllm", "trainers", *LIBRARIES, *ON_LOWEST_BOUNDS)


def check_contents(wheel):
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "text2opt", "metrics"]
    tracked = subprocess.check_output(listing, cwd=ROOT, text=True).split()
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
        (metadata,) = (archive.read(name).decode() for name in packed if name.endswith("/METADATA"))
    missing = {re.sub("^metrics/", "text2opt/", name) for name in tracked} - packed
    assert not missing, f"The wheel lacks {sorted(missing)}"
    untried = set(re.findall(r"^Provides-Extra: (\S+)", metadata, re.MULTILINE)) - {*STEPS, "dev"}
    assert not untried, f"Nothing here uses the extras {sorted(untried)}"


def resolve(env, *requirements):
    """Fails if they cannot share an environment. Nothing is installed, as they need a GPU."""
    (env.work / "wanted.txt").write_text("\n".join(requirements))
    # flash-attn tells its requirements only to a machine that can compile CUDA.
    (env.work / "excluded.txt").write_text("flash-attn")
    env.uv("compile", "wanted.txt", "--excludes=excluded.txt")


def pass_tests(env, extras, tests, resolution="lowest-direct", also=()):
    clone = env.work / "clone"
    env.run("git", "clone", ROOT, clone)
    # First, since the lowest build of a release is not the CPU one, where both exist.
    if {"hf", "train"} & set(extras.split(",")):
        env.uv("install", "--requirement=torch.txt")
    # uv lowers only direct requirements, which a folder's are and a wheel's are not.
    package = f"{clone}[{extras}]" if extras else clone
    (env.work / "for_gpus.txt").write_text("bitsandbytes\ndeepspeed\nflash-attn")  # OpenRLHF's
    choosing = (f"--resolution={resolution}", "--excludes=for_gpus.txt")
    env.uv("install", *choosing, "--editable", package, *also)
    env.uv("install", "hypothesis", "psutil", "pytest")
    pytest = [env.bin / "pytest", "--tb=short", *(f"tests/{name}" for name in tests.split())]
    pytest += ["-k", f"not ({' or '.join(NOT_ON_LOWEST_BOUNDS)})"]
    assert subprocess.call(pytest, cwd=clone, env=env.variables) == 0, "see pytest's output above"


def run_steps(steps, python, folder):
    failed = []

    @contextmanager
    def step(name):
        try:
            yield
            print(f"ok      {name}", flush=True)
        except AssertionError as error:
            print(f"FAILED  {name}: {error}", flush=True)
            failed.append(name)

    if "git" in steps:
        with step("git URL, core only"):
            env = Environment(python, folder / "git")
            env.install(GIT_URL)
            use_core(env)
    if "sandbox" in steps:
        with step("the sandbox's tests"):
            env = Environment(python, folder / "sandbox")
            pass_tests(env, "", "sandbox grading/test_verdicts.py", "highest", ["pulp<4"])
    if {"vllm", "trainers"} & set(steps):
        env = Environment(python, folder / "resolving")
    if "vllm" in steps:
        with step("vllm, resolved only"):
            resolve(env, f"text2opt[vllm] @ {GIT_URL}")
    for trainer in TRAINERS if "trainers" in steps else ():
        with step(f"beside {trainer}, resolved only"):
            resolve(env, f"text2opt[{COMPATIBLE_EXTRAS}] @ {GIT_URL}", trainer)
    for name in filter(steps.__contains__, LIBRARIES):
        with step(name):
            library, extras = LIBRARIES[name]
            env = Environment(python, folder / name)
            pass_tests(env, extras, f"trainers/test_{name}.py", "highest", library.split())
    for name in filter(steps.__contains__, ON_LOWEST_BOUNDS):
        with step(name):
            pass_tests(Environment(python, folder / name), *ON_LOWEST_BOUNDS[name])
    if set(steps).isdisjoint(WHEEL_STEPS):
        return failed

    env = Environment(python, folder / "wheel")
    env.pip("wheel", "--no-deps", "--wheel-dir", folder, GIT_URL)
    (wheel,) = folder.glob("*.whl")
    env.install(wheel)
    if "wheel" in steps:
        with step("the wheel's contents"):
            check_contents(wheel)
        with step("wheel, core only"):
            use_core(env)
        with step("a missing extra is named"):
            miss_extras(env)
    for name in filter(steps.__contains__, USES):
        with step(name), env.extra(wheel, name):
            USES[name](env)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("steps", nargs="*", help=f"of {', '.join(STEPS)}; all by default")
    parser.add_argument("--python", default=sys.executable, help="whose environments to make")
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(STEPS):
        parser.error(f"no such step: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory(prefix="text2opt-install-") as folder:
        failed = run_steps(arguments.steps or STEPS, arguments.python, Path(folder))
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
