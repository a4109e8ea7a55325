"""Every download here comes from a server on the loopback interface."""

import hashlib
import io
import json
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

import text2opt
from tests.benchmarks.samples import MIPLIB_NL, OR_SPACE, bench_problem, jsonl, write
from tests.programs import fenced, worth
from text2opt.benchmarks import downloads
from text2opt.benchmarks.loading import load_rows
from text2opt.benchmarks.sources import SOURCES, STANDARD, GitHubFolder, GitHubTree, with_edition
from text2opt.commands.grade import grade_file
from text2opt.errors import InputError, Text2OptError
from text2opt.grading.settings import GradingSettings
from text2opt.responses.reader import ResponseFile

TABLE = jsonl({"en_question": "Q?", "en_answer": "4", "scenario_id": "retail_f1_base_v0"})
CSV = "\ufeffproblem_class,question,answer\n['Diet'],Q?,[4.0]\n"
KEYED = json.dumps({"0": {"index": 0, "question": "Q?", "answer": 4}})
CONTRACT = {
    "prob_1/description.txt": "Q?",
    "prob_1/code_example.py": "def prob_1(chairs):\n    return 0",
    "prob_1/sample.json": '[{"input": {"chairs": 2}, "output": [4]}]',
}
SCRIPT = '"""Pick x. Print it (x)."""\nmodel = None\n'
FOLDERS = {
    "miplib-nl": MIPLIB_NL,
    "or-space": OR_SPACE | {"README.md": ""},
    "dcp-bench": {"pick/pick.cpmpy.py": SCRIPT},
    "nlp4lp-2024": {"0/description.txt": "Q?", "0/solution.json": '{"objective": 4}'},
    "nlp4lp@llm4or": {"0/description.txt": "Q?", "0/solution.json": '{"objective": 4}'},
    "nl4opt@llm4or": CONTRACT,
    "complexor": CONTRACT,
    "nextor": {"NExT_LP.json": KEYED, "NExT_NLP.json": KEYED, "OptiBench.json": KEYED},
    "text2opt-bench": {"Template/a/b/small/trans_001.json": json.dumps(bench_problem())},
}
HUB = "ZhiqiGao/Text2Opt-Bench"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.path.partition("?")[0]
        self.server.seen.append(path)
        body = self.server.pages.get(path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", hashlib.sha1(body or b"").hexdigest())
        self.send_header("X-Repo-Commit", path.partition("/resolve/")[2][:40])
        self.end_headers()
        return body or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.seen = {}, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("TEXT2OPT_GITHUB_ENDPOINT", url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        files = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache/hub"))
        monkeypatch.setattr(downloads, "_cache", lambda repo: make(tmp_path / "cache" / repo))
        yield server
        server.shutdown()


def make(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"repo-commit/{name}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.fixture
def publish(server, tmp_path, monkeypatch):
    """Serves a small stand-in at the benchmark's address, and pins its hash."""

    def publish(name, extra=()):
        source = SOURCES[name]["test"]
        files = {
            f"{source.path}/{path}".removeprefix("./"): text
            for path, text in FOLDERS.get(name, {}).items()
        }
        if isinstance(source, GitHubFolder):
            page = f"/{source.repo}/archive/{source.revision}.tar.gz"
            server.pages[page] = archive({"README.md": "", **files, **dict(extra)})
        else:
            page = f"/{source.repo}/raw/{source.revision}/{source.path}"
            files = {source.path: CSV if source.path.endswith(".csv") else TABLE}
            server.pages[page] = files[source.path].encode()
        if source.sha256:
            upstream = write(tmp_path / "upstream", files) / source.path
            pinned = downloads.content_hash(upstream, blob_ids=isinstance(source, GitHubTree))
            monkeypatch.setitem(SOURCES[name], "test", replace(source, sha256=pinned))
        return page

    return publish


def publish_history(server, repo):
    dates = {"c": "2027-03-01", "b": "2026-09-01", "a": "2026-01-01"}
    commits = [
        {
            "id": letter * 40,
            "date": f"{date}T00:00:00.000Z",
            "authors": [],
            "title": "",
            "message": "",
        }
        for letter, date in dates.items()
    ]
    server.pages[f"/api/datasets/{repo}/commits/main"] = json.dumps(commits).encode()


def publish_on_hub(server, commit, files):
    api = f"/api/datasets/{HUB}"
    info = json.dumps({"id": HUB, "sha": commit}).encode()
    bodies = {name: json.dumps(content).encode() for name, content in files.items()}
    tree = [{"type": "file", "path": n, "size": len(b), "oid": "0" * 40} for n, b in bodies.items()]
    server.pages |= {api: info, f"{api}/revision/{commit}": info}
    server.pages[f"{api}/tree/{commit}"] = json.dumps(tree).encode()
    server.pages |= {f"/datasets/{HUB}/resolve/{commit}/{n}": b for n, b in bodies.items()}


@pytest.mark.parametrize("name", [name for name in SOURCES if name != "nlp4lp"])
def test_each_name_downloads_once(server, publish, name):
    page = publish(name)
    assert len(load_rows(name)) == (2 if name in ("or-space", "nextor") else 1)
    assert load_rows(name.upper()) == load_rows(name)
    assert server.seen == [page]


def test_a_bare_name_is_its_first_edition(server, publish):
    page = publish("mamo-complex")
    assert load_rows("mamo-complex@original") == load_rows("mamo-complex")
    assert server.seen == [page]
    # Stored runs and submissions have the bare names.
    assert [with_edition(name).partition("@")[2] for name in STANDARD] == (
        ["sirl", "original", "original", "sirl", "original", "original"]
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nl4opt@optimind", "nl4opt has no edition 'optimind'; choose from sirl, llm4or"),
        ("nl4opt@", "nl4opt has no edition ''"),
        ("bwor@sirl", "bwor has no edition 'sirl'; leave it out"),
    ],
)
def test_an_unknown_edition_is_refused(server, name, message):
    with pytest.raises(InputError, match=message):
        load_rows(name)
    assert not server.seen


def test_llm4ors_nl4opt_is_posed_without_the_inputs_that_give_its_answer_away(publish):
    publish("nl4opt@llm4or")
    (row,) = load_rows("nl4opt@llm4or")
    assert (row["description"], row["data"], row["objective"]) == ("Q?", None, 4)


def test_nextors_two_files_keep_their_ids_apart(publish):
    publish("nextor")
    assert [row["id"] for row in load_rows("nextor")] == ["linear-0", "nonlinear-0"]
    assert [row["id"] for row in load_rows("nextor", "nonlinear")] == ["nonlinear-0"]


@pytest.mark.parametrize(("name", "edition"), [("nl4opt", "sirl"), ("optmath@sirl", "sirl")])
def test_the_summary_names_the_revision_and_the_edition(publish, tmp_path, name, edition):
    publish(name)
    write(tmp_path, {"replies.jsonl": jsonl({"id": 0, "response": fenced(worth(4))})})
    responses = ResponseFile(tmp_path / "replies.jsonl", name)
    summary = grade_file(responses, tmp_path / "run", GradingSettings(workers=1))
    assert summary["accuracy"] == 1
    assert summary["source"]["revision"] == SOURCES[name]["test"].revision
    assert summary["source"]["edition"] == edition


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("optmath", lambda body: body + b"\n", "not the content that was pinned"),
        ("optmath", lambda body: None, "404"),
        ("nlp4lp-2024", lambda body: archive({"static/datasets/NLP4LP/x": ""}), "not the content"),
        ("text2opt-bench", lambda body: body[:-6], "ended before"),
        ("text2opt-bench", lambda body: b"<html>Sign in</html>", "Not a gzipped file"),
    ],
)
def test_a_bad_download_is_not_kept(server, publish, name, damage, message):
    page = publish(name)
    whole, server.pages[page] = server.pages[page], damage(server.pages[page])
    with pytest.raises(Text2OptError, match=message):
        load_rows(name)
    server.pages[page] = whole
    assert len(load_rows(name)) == 1


def test_an_archive_stays_in_its_folder_and_under_the_limit(publish, tmp_path, monkeypatch):
    publish("text2opt-bench", {"synthetic_dataset/../../stray": ""})
    with monkeypatch.context() as patch:
        patch.setattr(downloads, "MAX_BYTES", 100)
        with pytest.raises(Text2OptError, match="over 100 bytes"):
            load_rows("text2opt-bench")
    assert len(load_rows("text2opt-bench")) == 1
    assert not list(tmp_path.rglob("stray"))


def test_hub_assets_come_from_the_pinned_revision(server):
    sample = {"problem_id": "n1", "task": "aggregation", "prompt": "?", "target_length": 1024}
    files = {
        "Template_train/transportation/small/trans_001.json": bench_problem(optimum=1),
        "Template_large/transportation/large/trans_001.json": bench_problem(optimum=2),
        "ruler_samples/t.json": {"config": {}, "samples": [sample | {"answer": "7"}]},
    }
    publish_history(server, HUB)
    publish_on_hub(server, "b" * 40, files)
    for other in "ac":
        publish_on_hub(server, other * 40, dict.fromkeys(files, bench_problem(optimum=3)))
    assert load_rows("text2opt-bench", "train")[0]["objective"] == 1
    assert not any("large" in path or "ruler" in path for path in server.seen)
    assert load_rows("text2opt-bench", "large")[0]["objective"] == 2
    assert list(text2opt.load_benchmark("text2opt-bench", "ruler")["answer"]) == ["7"]

    server.pages.clear()
    assert load_rows("text2opt-bench", "train")[0]["objective"] == 1
    assert downloads.provenance("text2opt-bench", "train")["revision"] == "b" * 40


def test_nlp4lp_is_asked_for_at_the_pinned_revision(server, monkeypatch):
    publish_history(server, "udell-lab/NLP4LP")
    row = {"description": "Q?", "parameters": "{}", "solution": '{"objective": 4}'}
    tables = {("udell-lab/NLP4LP", "test", "b" * 40): [row]}
    monkeypatch.setattr(
        "datasets.load_dataset", lambda repo, split, revision: tables[repo, split, revision]
    )
    assert load_rows("nlp4lp")[0]["objective"] == 4


def test_refusals(server):
    with pytest.raises(InputError, match="nl4opt has no split 'train'; choose from test"):
        load_rows("nl4opt", "train")
    with pytest.raises(InputError, match="retrieval tasks"):
        load_rows("text2opt-bench", "ruler")
    with pytest.raises(InputError, match="mamo-easy, mamo-complex"):
        load_rows("mamo")
    assert not server.seen
    with pytest.raises(Text2OptError, match="Could not download ZhiqiGao"):
        load_rows("text2opt-bench", "large")
