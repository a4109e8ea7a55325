"""Builds prompts of a given length in tokens, by hiding a puzzle's facts in filler."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

from text2opt.errors import InputError, import_extra
from text2opt.models.keys import export_hub_token
from text2opt.ruler.filler import sentences
from text2opt.ruler.tasks import TASKS, Puzzle

FORMAT_VERSION = 1
REVISION = 1
"""Raise this when a seed starts to give other samples, so that no old cache or run is reused."""

MIN_LENGTH, MAX_LENGTH = 1000, 128_000
TOLERANCE = 0.02

_OPENING = "Read these notes from a harbour town. A question about them follows.\n\nThe day began."
_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class RulerRecipe:
    """Which samples to generate. The defaults give the `ruler` config."""

    tasks: tuple[str, ...] = tuple(TASKS)
    lengths: tuple[int, ...] = (1000, 2000, 4000, 8000, 16_000, 32_000)
    count: int = 100
    """Samples for each task and length."""
    seed: int = 0
    tokenizer: str = "HuggingFaceTB/SmolLM2-135M-Instruct"

    def __post_init__(self) -> None:
        if unknown := set(self.tasks) - TASKS.keys():
            raise InputError(f"Unknown task {min(unknown)!r}; choose from {', '.join(TASKS)}.")
        for length in self.lengths:
            if not MIN_LENGTH <= length <= MAX_LENGTH:
                raise InputError(
                    f"A length must be from {MIN_LENGTH:,} to {MAX_LENGTH:,} tokens, "
                    f"unlike {length:,}."
                )

    def places(self) -> Iterator[tuple[str, int, int]]:
        """Each sample's task, length and number."""
        for task, length in product(self.tasks, self.lengths):
            yield from ((task, length, number) for number in range(self.count))

    def id(self, task: str, length: int, number: int) -> str:
        """The id of one sample."""
        return f"{task}-{length}-{self.seed}-{number}"

    def puzzle(self, task: str, length: int, number: int) -> Puzzle:
        """The facts, question and answer of one sample. They do not depend on the tokenizer."""
        return TASKS[task].draw(Random(self.id(task, length, number)), length)


class Generator:
    """Generates a recipe's samples. Filler sentences are tokenized only once."""

    def __init__(self, recipe: RulerRecipe) -> None:
        self._recipe = recipe
        self._tokenizer = load_tokenizer(recipe.tokenizer)
        # A sentence is measured after another's end, since tokens may span the gap.
        pool = sentences()
        lead, *totals = self._count("end.", *(f"end.{sentence}" for sentence in pool))
        measured = sorted((max(1, n - lead), text) for n, text in zip(totals, pool, strict=True))
        self._costs = [cost for cost, _ in measured]
        self._sentences = [text for _, text in measured]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self.row(*place) for place in self._recipe.places())

    def row(self, task: str, length: int, number: int) -> dict[str, Any]:
        """Generate one sample, from only the arguments and the recipe's seed and tokenizer."""
        id = self._recipe.id(task, length, number)
        puzzle, random = self._recipe.puzzle(task, length, number), Random(f"{id} filler")
        facts, ending = [f" {fact}" for fact in puzzle.facts], f"\n\n{puzzle.question}"
        (fixed,) = self._count("".join([_OPENING, *facts, ending]))
        room = length - fixed
        for _ in range(_ATTEMPTS):
            body = self._filler(random, room) + facts
            random.shuffle(body)
            prompt = "".join([_OPENING, *body, ending])
            (tokens,) = self._count(prompt)
            if (1 - TOLERANCE) * length <= tokens <= length:
                return {
                    "id": id,
                    "task": task,
                    "target_length": length,
                    "tokens": tokens,
                    "prompt": prompt,
                    "answer": puzzle.answer,
                    "tokenizer": self._recipe.tokenizer,
                    "format_version": FORMAT_VERSION,
                }
            room = int(room * ((1 - TOLERANCE / 4) * length - fixed) / max(1, tokens - fixed))
            room = min(room, 2 * length)
        raise InputError(
            f"With the tokenizer {self._recipe.tokenizer}, {task} cannot be brought within "
            f"{TOLERANCE:.0%} of {length:,} tokens; its facts and question take {fixed:,}."
        )

    def _filler(self, random: Random, room: int) -> list[str]:
        chosen: list[str] = []
        while fitting := bisect_right(self._costs, room):
            picks = random.choices(range(fitting), k=room // self._costs[fitting - 1])
            chosen += (self._sentences[pick] for pick in picks)
            room -= sum(self._costs[pick] for pick in picks)
        return chosen

    def _count(self, *texts: str) -> list[int]:
        return list(map(len, self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)))


def load_tokenizer(name: str) -> Any:
    """Load the tokenizer `name`: a Hub id, a model's folder or a tokenizer.json."""
    from huggingface_hub import hf_hub_download

    tokenizers = import_extra("tokenizers", "ruler")
    path = Path(name).expanduser()
    try:
        if path.is_dir():
            path /= "tokenizer.json"
        elif not path.exists():
            export_hub_token()
            path = Path(hf_hub_download(name, "tokenizer.json"))
        tokenizer = tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises nothing narrower
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"No tokenizer.json could be loaded from {name!r}: {cause}.") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
