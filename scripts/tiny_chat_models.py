"""Writes tests/fixtures/chat-models: a tiny random Qwen2 and Qwen3, and the logits that the engine must match."""

import json
import pathlib
import shutil

import torch
import transformers

FOLDER = pathlib.Path(__file__).parent.parent / "tests/fixtures/chat-models"
# More than two blocks of the engine's cache.
TOKENS = [(7 * position * position + 3) % 24 for position in range(40)]
SIZES = {
    "vocab_size": 24, "hidden_size": 32, "intermediate_size": 40, "num_hidden_layers": 2, "num_attention_heads": 2,
    "num_key_value_heads": 1, "head_dim": 64, "max_position_embeddings": 64, "rope_theta": 1e6,
}
CONFIGS = {
    "qwen2": transformers.Qwen2Config(**SIZES, tie_word_embeddings=True),
    "qwen3": transformers.Qwen3Config(**SIZES, tie_word_embeddings=False),
}


def logits(name: str, config: transformers.PretrainedConfig) -> list[list[float]]:
    model = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager")
    # Fresh biases are zero and fresh norms neutral, so that leaving them out would change nothing.
    for part, weight in model.named_parameters():
        weight.normal_(1.0 if "norm" in part else 0.0, 0.2)
    model.to(torch.bfloat16).save_pretrained(FOLDER / name)
    (FOLDER / name / "generation_config.json").unlink()
    saved = transformers.AutoModelForCausalLM.from_pretrained(FOLDER / name, dtype=torch.float32, attn_implementation="eager")
    return [[round(logit, 5) for logit in row] for row in saved(torch.tensor([TOKENS])).logits[0].tolist()]


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    torch.manual_seed(0)
    with torch.no_grad():
        expected = {"tokens": TOKENS, "logits": {name: logits(name, config) for name, config in CONFIGS.items()}}
    (FOLDER / "logits.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
