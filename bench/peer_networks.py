"""The layers and networks of the benchmark in PyTorch, as they are usually written, with random weights."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional


def resnet18(device: str, dtype: Any) -> Callable[[Any], Any]:
    def layer(channels: int, filters: int, taps: int, stride: int) -> Any:
        conv = nn.Conv2d(channels, filters, taps, stride, taps // 2, bias=False)
        return nn.Sequential(conv, nn.BatchNorm2d(filters)).to(device, dtype).eval()

    stem, classes = layer(3, 64, 7, 2), nn.Linear(512, 1000).to(device, dtype)
    blocks = []
    for channels, filters in zip(
        [64, 64, 64, 128, 128, 256, 256, 512], [64, 64, 128, 128, 256, 256, 512, 512], strict=True
    ):
        stride = filters // channels
        shortcut = layer(channels, filters, 1, stride) if stride > 1 else None
        blocks.append((layer(channels, filters, 3, stride), layer(filters, filters, 3, 1), shortcut))

    def forward(x: Any) -> Any:
        x = functional.max_pool2d(stem(x).relu_(), 3, 2, 1)
        for first, second, shortcut in blocks:
            x = second(first(x).relu_()).add_(shortcut(x) if shortcut else x).relu_()
        return classes(x.mean((2, 3)))

    return forward


def minilm(device: str, dtype: Any) -> Callable[[Any], Any]:
    def linear(inputs: int = 384, outputs: int = 384) -> Any:
        return nn.Linear(inputs, outputs).to(device, dtype)

    def norm() -> Any:
        return nn.LayerNorm(384, eps=1e-12).to(device, dtype)

    words, places, types = (nn.Embedding(count, 384).to(device, dtype) for count in (30522, 512, 2))
    first_norm = norm()
    layers = [([linear() for _ in range(4)], linear(384, 1536), linear(1536, 384), norm(), norm()) for _ in range(6)]

    def forward(ids: Any) -> Any:
        real = ids != 0
        x = first_norm(words(ids) + places.weight[: ids.shape[1]] + types.weight[0])
        for (*projections, output), up, down, middle_norm, last_norm in layers:
            query, key, value = (part(x).unflatten(2, (12, -1)).transpose(1, 2) for part in projections)
            mixed = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
            x = middle_norm(x + output(mixed.transpose(1, 2).flatten(2)))
            x = last_norm(x + down(functional.gelu(up(x))))
        return functional.normalize((x * real[..., None]).sum(1))

    return forward


def graphed(work: Callable[[], object]) -> Callable[[], object]:
    """As a CUDA graph."""
    for _ in range(3):
        work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return lambda: (work, graph.replay())


def work(row: str, shape: list[int], device: str) -> Callable[[], object]:
    """The shapes are those that `wgx bench` reports."""
    torch.set_grad_enabled(False)
    dtype, best = (torch.float16, graphed) if row.endswith("_f16") else (torch.float32, lambda work: work)

    def random(*sizes: int) -> Any:
        return torch.rand(sizes, device=device, dtype=dtype) * 2 - 1

    if row == "matmul_f16":
        a, b = random(*shape[:2]), random(*shape[1:])
        return lambda: a @ b
    if row == "attention_f16":
        q, k, v = (random(*shape) for _ in range(3))
        return lambda: functional.scaled_dot_product_attention(q, k, v)
    if row.startswith("minilm"):
        model, x = minilm(device, dtype), torch.randint(1, 30522, shape, device=device)
        x[:, shape[1] * 3 // 4 :] = 0
        return best(lambda: model(x))
    if row.startswith("resnet18"):
        model, x = resnet18(device, dtype), random(shape[0], 3, shape[1], shape[1])
        return best(lambda: model(x))
    images, channels, height, width, filters, rows, columns, groups = shape
    if row == "conv1d":
        x, weight = random(images, channels, width), random(filters, channels, columns)
        return lambda: functional.conv1d(x, weight, padding=columns // 2)
    x, weight = random(images, channels, height, width), random(filters, channels // groups, rows, columns)
    return lambda: functional.conv2d(x, weight, padding=(rows // 2, columns // 2), groups=groups)
