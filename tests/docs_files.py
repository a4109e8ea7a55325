"""Small versions of the files that the docs expect a reader to have, by page."""

import json
from pathlib import Path

import text2opt
from tests.benchmarks.samples import BAKERY, bakery_files, bench_problem, jsonl, shelf_files, write
from tests.programs import fenced, worth
from tests.solutions.test_dcp import MODEL, released, write_problem
from text2opt.ruler.generation import RulerRecipe

ROOT = Path(__file__).resolve().parents[1]
HERE = Path()
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HUB_MODELS = (SMALL_MODEL, "Qwen/Qwen2.5-1.5B-Instruct", "Qwen/Qwen2.5-7B-Instruct")

DCP_SUBMISSION = jsonl({"id": "halves", "model": f"n = 7\n{MODEL}"})


def save_mute_model(folder):
    """A tiny model with a real tokenizer. Its likeliest token is always the one that ends."""
    import torch
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL)
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1}
    limits = {"num_hidden_layers": 1, "max_position_embeddings": 8192, "eos_token_id": 0}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes, **limits))
    torch.nn.init.zeros_(model.lm_head.weight)
    torch.nn.init.zeros_(model.model.norm.weight)
    model.save_pretrained(folder)


def link_checkout(model):
    """A folder that has a model's Hub id as its path is loaded in its place."""
    links = {name: ROOT / name for name in ("examples", "training")}
    for name, target in (links | dict.fromkeys(HUB_MODELS, model)).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).symlink_to(target)


def runs(*names):
    for name in names:
        text2opt.run_eval(f"openai/{name}", f"runs/{name}")


def benchmarks():
    write(HERE / "ORMind/dataset/LPWP", bakery_files())
    write(HERE, {"replies.jsonl": jsonl({"id": "prob_7", "response": fenced(worth(170))})})


def ruler():
    id = RulerRecipe(seed=1).id("niah_single", 1024, 0)
    write(HERE, {"replies.jsonl": jsonl({"id": id, "response": "I do not know."})})


def solution_checking():
    write_problem(HERE / "DCP-Bench-Open", "halves")
    write(HERE, {"submission.jsonl": DCP_SUBMISSION})


def text2opt_bench():
    folder = HERE / "synthetic_dataset/Template/basic_template/transportation/small"
    write(folder, {"trans_001.json": bench_problem()})


def dcp_bench():
    write_problem(HERE, "halves")
    write(HERE, {"dcp-bench-open.jsonl": jsonl(released()), "sample_test.jsonl": DCP_SUBMISSION})


def ormind():
    files = json.loads(json.dumps(bakery_files()).replace("prob_7", "prob_12"))
    write(HERE / "dataset/LPWP", files)
    write(HERE / "dataset/ComplexOR", shelf_files((3, 21)))


FILES = {
    "docs/benchmarks.md": benchmarks,
    "docs/labels.md": lambda: runs("model-a", "model-b", "model-c"),
    "docs/migrating.md#text2opt-bench": text2opt_bench,
    "docs/migrating.md#dcp-bench-open": dcp_bench,
    "docs/migrating.md#ormind": ormind,
    "docs/migrating.md#semopt": lambda: write(
        HERE / "benchmark/EasyLP/problem_001", {"desc.txt": BAKERY, "answer.txt": "170"}
    ),
    "docs/protocols.md": lambda: runs("first"),
    "docs/reports.md": lambda: runs("direct", "repair"),
    "docs/ruler.md": ruler,
    "docs/semopt.md": lambda: write(HERE, {"problem.txt": BAKERY}),
    "docs/solution-checking.md": solution_checking,
    "docs/solve.md": lambda: write(HERE, {"products.csv": "name,hours,profit\nchair,2,30\n"}),
}
