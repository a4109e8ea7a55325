"""Runs the manual's commands and Python snippets, a page at a time, in order, in an empty folder.

Each is run as it is written, except that:

- It is scaled down. A count of ten or more (-n, --limit, or a call's positional argument) becomes
  one, "all" is two families, and commands see only the first three problems of a bundled split.
- A local server answers for every hosted model, and a mute one stands in for those on the Hub.
- SEED stands for a number that the reader picks.

What cannot run here is in `NOT_RUN`, and is only parsed. Anything else that does not run fails.
"""

import ast
import inspect
import re
import shlex
from copy import deepcopy
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from string import Template
from typing import NamedTuple

import datasets
import pytest
from click import Context, Group
from click.testing import CliRunner
from huggingface_hub import constants
from markdown_it import MarkdownIt

import text2opt
from docs import make_api
from tests import docs_files
from tests.generation.test_describing import obliging
from tests.models.fixtures import no_keys, server
from tests.programs import fenced, worth
from text2opt.benchmarks import bundled
from text2opt.cli.app import app
from text2opt.generation import recipe
from text2opt.leaderboard.splits import public_split

__all__ = ["no_keys", "server"]

ROOT = docs_files.ROOT
PAGES = [
    "README.md",
    *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md")),
    "metrics/opt_exec_match/README.md",
    "text2opt/README.md",
]
PERFORMANCE = "docs/performance.md"
"""Its commands are the long timings of perf/, so they are not run."""
API = "docs/api.md"
"""Its blocks are signatures."""
MIGRATING = "docs/migrating.md"
"""Its commands stand in tables, and each section is for another project's folder."""

NOT_RUN = {
    r"^(pip|sudo apt) install ": "installs; tests/install_matrix.py tries the package's own",
    r"^make (demo|test)$": "installs, and runs these tests",
    r"^pytest |-m tests\.install_matrix$": "runs other tests",
    r"^python -m dataset_scripts\.": "rewrites the bundled data",
    r'load_benchmark\("mamo-complex"\)': "downloads somebody else's benchmark",
    r"--dataset (industryor|text2opt-bench) ": "downloads somebody else's benchmark",
    r"^text2opt verify nlp4lp-2024$": "downloads somebody else's benchmark",
    r"^text2opt grade submission.jsonl --output ": "downloads somebody else's benchmark",
    r"^ray | --ray |\bray=": "needs a cluster; tests/cluster starts one in a network of its own",
    r'^\{"id": "depots"|^\[project\.entry-points': "is part of a file",
    r"^cores = ": "is a formula",
    r"^text2opt serve ": "runs until it is stopped; tests/training/test_serve.py starts it",
    r"^python -m (verl|openrlhf)\.": "needs GPUs; tests/trainers runs the parts that do not",
    r"^(vf-eval|inspect eval) ": "needs that library; tests/trainers runs it",
    r"^accelerate launch ": "needs GPUs",
    r"environment_factory=": "needs a GPU; tests/environment takes such a step with a tiny model",
    r"^text2opt train grpo training/grpo-1.5b.yaml ": "needs a GPU, and trains for long",
    r"^for RULE |^done$|=\$RULE |/level1-| unseen.jsonl ": "trains and evaluates for over an hour",
}


class Step(NamedTuple):
    language: str
    text: str

    @property
    def runs(self):
        return not any(re.search(pattern, self.text) for pattern in NOT_RUN)


def tokens(text):
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        yield token
        yield from token.children or ()


def spans(text):
    """The commands that a text mentions outside its blocks."""
    found = (token.content for token in tokens(text) if token.type == "code_inline")
    return [span for span in found if span.startswith("text2opt ")]


def fenced_steps(text):
    for block in (token for token in tokens(text) if token.type in ("fence", "code_block")):
        if block.info not in ("", "bash"):
            yield Step(block.info, block.content)
            continue
        for line in block.content.replace("\\\n", " ").splitlines():
            if command := " ".join(re.sub(r"(^|\s)#.*", "", line).split()):
                yield Step("bash", command)


def anchor(heading):
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def walks():
    """The steps of each page that has any."""
    found = {
        page: list(fenced_steps(read(page))) for page in PAGES if page not in (PERFORMANCE, API)
    }
    for section in read(MIGRATING).split("\n## ")[1:]:
        heading, *lines = section.splitlines()
        table = "\n".join(line for line in lines if line.startswith("|"))
        found[f"{MIGRATING}#{anchor(heading)}"] = [Step("bash", span) for span in spans(table)]
    return {name: steps for name, steps in found.items() if steps}


WALKS = walks()


def parse(arguments, whole=True):
    """As the real command would, without running it."""
    command = app
    while arguments and isinstance(command, Group):
        _, command, arguments = command.resolve_command(Context(command), arguments)
    if not whole:
        command = deepcopy(command)
        for parameter in command.params:
            parameter.required = False
    if arguments or whole:
        command.make_context("text2opt", list(arguments))


class Shell:
    """Knows variables, `> FILE` and text2opt, which runs in this process to save its start-up."""

    def __init__(self, url):
        self.url, self.variables = url, {"RULE": "duty"}

    def words(self, line):
        line = re.sub(r"https?://\S+", self.url, line).replace("--seed SEED", "--seed 7351")
        line = re.sub(r"( -n| --limit) (\d+)", lambda m: f"{m[1]} {scaled(int(m[2]))}", line)
        return shlex.split(Template(line).substitute(self.variables))

    def run(self, line):
        program, *arguments = self.words(line)
        if not arguments and (setting := re.fullmatch(r"(\w+)=(.*)", program)):
            self.variables[setting[1]] = setting[2]
            return
        assert program == "text2opt", f"Neither run nor in NOT_RUN: {line}"
        file = None
        if arguments[-2:-1] == [">"]:
            *arguments, _, file = arguments
        defaults = {"generate": {"count": 1}}
        done = CliRunner().invoke(app, arguments, catch_exceptions=False, default_map=defaults)
        assert done.exit_code == 0, done.output
        if file:
            Path(file).write_bytes(done.stdout_bytes)

    def check(self, line):
        words = self.words(line.partition(" >> ")[0])
        if "text2opt" in words:
            parse(words[words.index("text2opt") + 1 :])
        for word in words:
            if word.endswith((".yaml", ".py")):
                assert (ROOT / word.rpartition("=")[2]).exists()


def scaled(count):
    return 1 if count >= 10 else count


def compiled(code, page):
    tree = ast.parse(code)
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        for argument in call.args:
            if isinstance(argument, ast.Constant) and type(argument.value) is int:
                argument.value = scaled(argument.value)
    return compile(tree, f"a snippet of {page}", "exec")


def first_rows(*split, every_row=bundled.bundled_rows):
    # A module that is first imported during these tests keeps this function for good.
    return every_row(*split)[: 3 if bundled.bundled_rows is first_rows else None]


@pytest.fixture(scope="module")
def mute_model(tmp_path_factory):
    docs_files.save_mute_model(folder := tmp_path_factory.mktemp("mute"))
    return folder


@pytest.fixture
def shell(server, mute_model, monkeypatch, tmp_path_factory):
    """In a folder of its own, with no way to a real API or to the Hub."""
    program = fenced(worth(10))
    server.respond = lambda seen: obliging(seen) if "<original>" in seen.prompt else program
    for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "TEXT2OPT_GITHUB_ENDPOINT"):
        monkeypatch.setenv(variable, server.url)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("assets")))
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.mktemp("datasets"))
    monkeypatch.setattr(bundled, "bundled_rows", first_rows)
    monkeypatch.setattr(recipe, "DEFAULT_FAMILIES", ("transportation", "jssp"))
    monkeypatch.setattr(recipe, "COMPOSED_FAMILIES", ("production", "blending"))
    docs_files.link_checkout(mute_model)
    public_split.cache_clear()
    yield Shell(server.url)
    public_split.cache_clear()


@pytest.mark.parametrize("page", WALKS)
def test_the_examples_run(page, shell):
    docs_files.FILES.get(page, lambda: None)()
    names = {"__name__": __name__}
    for step in WALKS[page]:
        print(step.text)  # so that a failure shows how far the page got
        if step.language == "bash":
            (shell.run if step.runs else shell.check)(step.text)
        elif step.language == "python":
            code = compiled(step.text, page)
            if step.runs:
                exec(code, names)
        else:
            assert not step.runs, f"Neither run nor in NOT_RUN: a block of {step.language}"


def test_nothing_is_listed_in_vain():
    texts = [step.text for steps in WALKS.values() for step in steps]
    assert [each for each in NOT_RUN if not any(re.search(each, text) for text in texts)] == []
    assert docs_files.FILES.keys() <= WALKS.keys()


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_in_the_text_exist(page):
    for span in spans(read(page)):
        parse(shlex.split(span)[1:], whole=False)


def check_inline_python(span):
    """A name must exist. A call must work after `import text2opt`, and fit the signature."""
    tree = ast.parse(span)
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        package, name, *_ = *ast.unparse(call.func).split("."), ""
        assert package != "text2opt" or name in text2opt._EXPORTS, f"{span} needs another import"
    match tree.body[0].value:
        case ast.Call(func=function, keywords=keywords):
            given = dict.fromkeys(keyword.arg for keyword in keywords)
            inspect.signature(resolve_name(ast.unparse(function))).bind_partial(**given)
        case name:
            resolve_name(ast.unparse(name))


@pytest.mark.parametrize("page", PAGES)
def test_the_python_in_the_text_works(page):
    for token in tokens(read(page)):
        if token.type == "code_inline" and re.match(r"text2opt\.(?!egg-info)\w", token.content):
            check_inline_python(token.content)


@pytest.mark.parametrize(
    "span",
    ["text2opt.nothing", "text2opt.strategies.STRATEGIES.register(1)", "text2opt.grade(rows=1)"],
)
def test_wrong_python_in_the_text_is_caught(span):
    with pytest.raises((AssertionError, AttributeError, TypeError)):
        check_inline_python(span)


def test_the_api_reference_is_current():
    assert read(API) == make_api.page(), "Run: python -m docs.make_api"


@pytest.mark.parametrize("name", make_api.FUNCTIONS)
def test_every_keyword_is_explicit_and_explained(name):
    documented = {key for each in make_api.FUNCTIONS for key in make_api.explained(each)}
    function = getattr(text2opt, name)
    if "not listed here" not in function.__doc__:
        documented = make_api.explained(name)
    parameters = inspect.signature(function).parameters
    assert all(each.kind is not each.VAR_KEYWORD for each in parameters.values())
    assert make_api.explained(name).keys() <= parameters.keys() <= set(documented)


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    targets = (token.attrGet("href") or token.attrGet("src") for token in tokens(read(page)))
    broken = []
    for target in (target for target in targets if target and "://" not in target):
        path, _, fragment = target.partition("#")
        file = (ROOT / page).parent / path if path else ROOT / page
        if not file.exists() or (fragment and fragment not in anchors(file)):
            broken.append(target)
    assert broken == []


def anchors(file):
    pairs = pairwise(tokens(read(file)))
    return {anchor(text.content) for opening, text in pairs if opening.type == "heading_open"}
