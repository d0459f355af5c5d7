"""Chats with SmolLM2-135M-Instruct: pip install 'tokenizers>=1' huggingface_hub, and then python chat.py.

Each line of the standard input is one message.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import wgx as np

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


class Llama:
    """Takes a token at a time, and remembers up to `length` of them."""

    def __init__(self, config: dict[str, Any], weights: dict[str, np.Tensor], dtype: str, length: int) -> None:
        self.heads, self.groups = config["num_attention_heads"], config["num_key_value_heads"]
        self.eps, self.length, self.count = config["rms_norm_eps"], length, 0
        width = config["hidden_size"] // self.heads

        def weight(*names: str) -> np.Tensor:
            return np.contiguous(np.concatenate([weights[f"model.{name}.weight"] for name in names]).astype(dtype))

        self.words, self.last_norm = weight("embed_tokens"), weight("norm")
        self.layers = [
            (
                weight(f"layers.{i}.input_layernorm"),
                weight(*(f"layers.{i}.self_attn.{part}_proj" for part in "qkv")),
                weight(f"layers.{i}.self_attn.o_proj"),
                weight(f"layers.{i}.post_attention_layernorm"),
                *(weight(f"layers.{i}.mlp.{part}_proj") for part in ("gate", "up", "down")),
                np.contiguous(np.zeros((2 * self.groups, length, width), dtype)),  # The keys, and then the values.
            )
            for i in range(config["num_hidden_layers"])
        ]
        # A position turns each feature of a head's first half towards its partner in the second.
        angles = np.arange(length)[:, None] * config["rope_theta"] ** (np.arange(0, width, 2) / -width)
        cos, sin = np.cos(angles), np.sin(angles)
        self.cos, self.sin = (np.contiguous(np.hstack(both).astype(dtype)) for both in ((cos, cos), (-sin, sin)))
        self.step = np.compile(self.forward)

    def forward(self, token_and_position: np.Tensor) -> tuple[np.Tensor, np.Tensor]:
        token, position = token_and_position[:1], token_and_position[1:]
        x, cos, sin = self.words[token][0], self.cos[position][0], self.sin[position][0]
        seen = np.arange(self.length, dtype="int32") <= position
        is_value = np.arange(-self.heads - self.groups, self.groups, dtype="int32")[:, None, None] >= 0
        for first_norm, inward, outward, second_norm, gate, up, down, cache in self.layers:
            heads = (inward @ np.rms_norm(x, first_norm, self.eps)).reshape(-1, 1, len(cos))
            heads = np.where(is_value, heads, heads * cos + np.roll(heads, len(cos) // 2, -1) * sin)
            cache[:, position] = heads[self.heads :]
            keys, values = np.split(cache, 2)
            x = x + outward @ np.scaled_dot_product_attention(heads[: self.heads], keys, values, seen).ravel()
            normed = np.rms_norm(x, second_norm, self.eps)
            x = x + down @ (np.silu(gate @ normed) * (up @ normed))
        logits = self.words @ np.rms_norm(x, self.last_norm, self.eps)
        return logits, logits.argmax()

    def take(self, token: int) -> tuple[np.Tensor, np.Tensor]:
        """Gives the logits of the next token, and the likeliest."""
        if self.count == self.length:
            sys.exit(f"\nThe chat has filled its {self.length} tokens; --length gives more.")
        self.count += 1
        return self.step(np.asarray([token, self.count - 1], "int32"))

    def reply(self, prompt: list[int]) -> Iterator[int]:
        """Greedy tokens without end. It has not taken the last one that it gave."""
        for token in prompt[:-1]:
            self.take(token)
        token = prompt[-1]
        while True:
            token = int(self.take(token)[1])
            yield token


def main() -> None:
    from huggingface_hub import snapshot_download
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype", default="float16", choices=["float16", "float32"])
    parser.add_argument("--length", type=int, default=2048, help="the most tokens of the whole chat")
    parser.add_argument("--most", type=int, default=400, help="the most tokens of one reply")
    arguments = parser.parse_args()
    folder = Path(snapshot_download(MODEL, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    model = Llama(config, np.load_all(folder / "model.safetensors"), arguments.dtype, arguments.length)
    start, end = config["bos_token_id"], config["eos_token_id"]

    def tokens(text: str) -> list[int]:
        return list(tokenizer.encode(text, encode_special_tokens=True).ids)  # What is typed stays text.

    def turn(text: str) -> list[int]:
        return [end, *tokens("\n"), start, *tokens(text)]

    unread = [start, *tokens(f"system\n{SYSTEM}")]
    for line in sys.stdin:
        prompt, stream = unread + turn(f"user\n{line.strip()}") + turn("assistant\n"), tokenizer.decode_stream()
        for _, token in zip(range(arguments.most), model.reply(prompt), strict=False):
            unread = [] if token == end else [token]
            if token == end:
                break
            print(stream.step(token) or "", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
