"""Times a token of examples/chat.py, read back, beside transformers with a static cache in a CUDA graph.

Both have SmolLM2-135M's shape and the same random weights, in float16. With --check, both have the published weights,
the peer runs on the CPU, and their results are compared. A miss gives status 1.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy
import torch
import transformers
from peer_networks import graphed

import wgx

sys.path.append(str(Path(__file__).parent.parent / "examples"))
from chat import MODEL, Llama

LENGTH = 512
TOKENS = 64
TARGET = 1.5
CONFIG: dict[str, Any] = {
    "hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30, "num_attention_heads": 9,
    "num_key_value_heads": 3, "vocab_size": 49152, "rms_norm_eps": 1e-5, "rope_theta": 100000,
    "tie_word_embeddings": True,
}  # fmt: skip


def like(peer: Any, dtype: str) -> Llama:
    weights = {name: wgx.asarray(value.float().cpu().numpy()) for name, value in peer.state_dict().items()}
    return Llama(CONFIG, weights, dtype, LENGTH)


def seconds_for(take: Callable[[int, int], int]) -> float:
    """The median over the last tokens of a full cache."""
    token, times = 1, []
    for position in range(LENGTH):
        start = time.perf_counter()
        token = take(token, position)
        times.append(time.perf_counter() - start)
    return statistics.median(times[-TOKENS:])


def is_fast() -> bool:
    peer = transformers.LlamaForCausalLM(transformers.LlamaConfig(**CONFIG)).to("cuda", torch.float16).eval()
    cache = transformers.StaticCache(peer.config, max_cache_len=LENGTH)
    given, found = torch.ones(2, dtype=torch.long, device="cuda"), torch.zeros((), dtype=torch.long, device="cuda")

    def forward() -> None:
        found.copy_(peer(given[None, :1], position_ids=given[None, 1:], past_key_values=cache).logits.argmax())

    replay = graphed(forward)
    cache.reset()

    def take(token: int, position: int) -> int:
        given.copy_(torch.tensor([token, position]))
        replay()
        return int(found)

    model = like(peer, "float16")
    ours, theirs = seconds_for(lambda token, _: int(model.take(token)[1])), seconds_for(take)
    print(f"| `decode` | {ours * 1e6:.0f} | {theirs * 1e6:.0f} | {theirs / ours:.2f} | {TARGET} |")
    return theirs / ours >= TARGET


def is_right() -> bool:
    peer = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    question = [{"role": "user", "content": "Tell me a long story about a lighthouse keeper."}]
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    prompt = tokenizer.apply_chat_template(question, add_generation_prompt=True, return_tensors="pt")["input_ids"]
    # Without a mask, the peer takes the token that ends a turn for padding.
    mask = torch.ones_like(prompt)
    tokens = peer.generate(prompt, attention_mask=mask, max_new_tokens=TOKENS, do_sample=False, eos_token_id=None)
    ours = list(islice(like(peer, "float32").reply(prompt[0].tolist()), TOKENS))
    same = sum(a == b for a, b in zip(ours, tokens[0, -TOKENS:].tolist(), strict=True))
    print(f"In float32, {same} of {TOKENS} greedy tokens are those of transformers.", flush=True)

    exact, model = peer(tokens).logits[0].numpy(), like(peer, "float16")
    halves = [model.take(token)[0].numpy() for token in tokens[0].tolist()], peer.half()(tokens).logits[0].numpy()
    own, theirs = (numpy.sqrt(numpy.mean((numpy.array(each) - exact) ** 2)) for each in halves)
    print(f"In float16, the logits are off by {own:.4f} (root mean square), and PyTorch's by {theirs:.4f}.")
    return same == TOKENS and own <= 2 * theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    wgx.set_default_device(arguments.device)
    torch.set_grad_enabled(False)
    return int(not (is_right() if arguments.check else is_fast()))


if __name__ == "__main__":
    sys.exit(main())
