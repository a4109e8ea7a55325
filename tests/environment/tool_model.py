"""A tiny model with Qwen's format for tool calls. It shows control flow, and no ability."""

import json

from text2opt.environment import TOOLS


def save_tool_model(folder, texts=(), width=16, layers=1):
    """Save random weights, and a tokenizer that is fitted to the tools' schemas and `texts`."""
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import Qwen2Config, Qwen2ForCausalLM, Qwen2Tokenizer
    from trl.chat_template_utils import qwen2_5_chat_template

    torch.set_num_threads(1)
    torch.manual_seed(0)
    pieces = ByteLevelBPETokenizer()
    corpus = [json.dumps(TOOLS), qwen2_5_chat_template, *texts]
    pieces.train_from_iterator(corpus, vocab_size=2000, min_frequency=1, show_progress=False)
    fitted = json.loads(pieces.to_str())["model"]
    merges = list(map(tuple, fitted["merges"]))
    tokenizer = Qwen2Tokenizer(vocab=fitted["vocab"], merges=merges, eos_token="<|im_end|>")
    tokenizer.add_special_tokens({"extra_special_tokens": ["<|im_start|>"]})
    tokenizer.add_tokens(["<tool_call>", "</tool_call>"])
    tokenizer.chat_template = qwen2_5_chat_template
    config = Qwen2Config(
        vocab_size=len(tokenizer),
        hidden_size=width,
        intermediate_size=2 * width,
        num_hidden_layers=layers,
        num_attention_heads=2,
        num_key_value_heads=2,
        max_position_embeddings=4096,
        eos_token_id=tokenizer.eos_token_id,
    )
    Qwen2ForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def written_call(name, /, **arguments):
    """A turn that is one tool call, as such a model writes it."""
    call = json.dumps({"name": name, "arguments": arguments})
    return f"<tool_call>\n{call}\n</tool_call><|im_end|>"
