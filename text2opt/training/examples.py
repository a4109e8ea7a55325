"""The checks that training data must pass before any weights are loaded."""

import sys
from collections.abc import Iterable
from typing import Any

from transformers import AutoConfig, AutoTokenizer

from text2opt.errors import InputError
from text2opt.models.local import load_failure
from text2opt.problem import Reference, Row


class ExampleTokenizer:
    """Formats and measures examples with a model's tokenizer. It also knows the model's type."""

    def __init__(self, model: str, config: Any) -> None:
        source = model_source(config)
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(model, **source)
            whole = AutoConfig.from_pretrained(model, **source)
        except (ImportError, OSError, TypeError, ValueError) as error:
            raise load_failure(model, error) from error
        text = whole.get_text_config()
        self.model_type: str = text.model_type
        self.is_multimodal = text is not whole
        self.context: int = getattr(
            text, "max_position_embeddings", self.tokenizer.model_max_length
        )

    def formatted(self, example: Row) -> Row:
        """The example as is, or as plain text, as in `eval`, if there is no chat template."""
        if self.tokenizer.chat_template:
            return example
        text = {"prompt": "".join(f"{turn['content']}\n\n" for turn in example["prompt"])}
        if "completion" in example:
            text["completion"] = example["completion"][0]["content"] + self.tokenizer.eos_token
        return example | text

    def length(self, example: Row) -> int:
        """Count the tokens of a formatted example, with its completion if it has one."""
        prompt = example["prompt"]
        whole = prompt + example["completion"] if "completion" in example else prompt
        if isinstance(whole, str):
            return len(self.tokenizer.encode(whole, verbose=False))
        ids = self.tokenizer.apply_chat_template(
            whole,
            add_generation_prompt="completion" not in example,
            return_dict=False,
            tokenizer_kwargs={"verbose": False},
        )
        return len(ids)

    def fitting(self, examples: Iterable[Row], room: int, limit: str, *, skip: bool) -> list[Row]:
        """Format the `examples`, and refuse any over `room` tokens, which the trainer would cut.

        With `skip`, they are left out instead. `limit` describes `room` in the message.
        """
        measured = [(self.length(example), example) for example in map(self.formatted, examples)]
        kept = [example for length, example in measured if length <= room]
        if len(kept) == len(measured):
            return kept
        length, longest = max(measured, key=lambda pair: pair[0])
        fault = (
            f"{len(measured) - len(kept):,} of {len(measured):,} examples do not fit in {limit}; "
            f"the longest, {longest['id']!r}, has {length:,} tokens"
        )
        if not (kept and skip):
            raise InputError(f"{fault}." + " Set skip_long=true to leave them out." * bool(kept))
        print(f"{fault}. They are left out.", file=sys.stderr)
        return kept


def model_source(config: Any) -> dict[str, Any]:
    """The `revision` and `trust_remote_code` with which the trainer's `config` loads a model."""
    given = config.model_init_kwargs or {}
    trust = given.get("trust_remote_code", config.trust_remote_code)
    return {"trust_remote_code": trust, **{k: given[k] for k in ("revision",) if k in given}}


def has_bind_form(row: Row) -> bool:
    """Whether the problem can also be posed with its data given to the program."""
    return "bind" in Reference.from_json(row["reference"]).notes
