"""A token of GPT-2 124M in PyTorch's operations, in f16, with a cache of keys and values."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

VOCABULARY, CONTEXT, WIDTH, HEADS, LAYERS = 50257, 1024, 768, 12, 12

Step = Callable[[Tensor], Tensor]


class Weights:
    """Hands out the parts of the model in the order of `Model::map`."""

    def __init__(self, numbers: Tensor) -> None:
        self.left = numbers

    def take(self, *sides: int) -> Tensor:
        size = torch.Size(sides).numel()
        part, self.left = self.left[:size], self.left[size:]
        # An allocation of its own is aligned, as cuBLAS's fastest kernels need.
        return part.view(sides).clone()

    def norm(self) -> Step:
        gain, bias = self.take(WIDTH), self.take(WIDTH)
        return lambda x: functional.layer_norm(x, (WIDTH,), gain, bias)

    def linear(self, rows: int, cols: int) -> Step:
        weights, bias = self.take(rows, cols), self.take(rows)
        return lambda x: functional.linear(x, weights, bias)


def layer(weights: Weights, tokens: int) -> Callable[[Tensor, int], Tensor]:
    first_norm, qkv = weights.norm(), weights.linear(3 * WIDTH, WIDTH)
    out, second_norm = weights.linear(WIDTH, WIDTH), weights.norm()
    up, down = weights.linear(4 * WIDTH, WIDTH), weights.linear(WIDTH, 4 * WIDTH)
    cache = weights.left.new_zeros(2, 1, HEADS, tokens, WIDTH // HEADS)

    def run(x: Tensor, position: int) -> Tensor:
        parts = qkv(first_norm(x)).view(3, 1, HEADS, 1, -1)
        cache[:, :, :, position : position + 1] = parts[1:]
        keys, values = cache[:, :, :, : position + 1]
        mixed = functional.scaled_dot_product_attention(parts[0], keys, values)
        x = x + out(mixed.reshape(1, WIDTH))
        return x + down(functional.gelu(up(second_norm(x)), approximate="tanh"))

    return run


def peers(weights: Tensor, text: Tensor) -> dict[str, Callable[[], Tensor]]:
    parts = Weights(weights)
    tokens = parts.take(VOCABULARY, WIDTH)
    parts.take(VOCABULARY)  # A bias of zeros.
    positions = parts.take(CONTEXT, WIDTH)
    layers = [layer(parts, len(text)) for _ in range(LAYERS)]
    last_norm = parts.norm()
    best = torch.zeros(1, dtype=torch.long, device="cuda")

    def step(position: int) -> Tensor:
        x = functional.embedding(text[position : position + 1], tokens) + positions[position]
        for run in layers:
            x = run(x, position)
        logits = functional.linear(last_norm(x), tokens)
        torch.argmax(logits, dim=-1, out=best)
        return logits

    # cuDNN would plan afresh for each length, so only the step that is timed may choose it.
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        for position in range(len(text) - 1):
            step(position)
    step(len(text) - 1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        logits = step(len(text) - 1)

    def replay() -> Tensor:
        graph.replay()
        return logits

    # The second peer also keeps alive the tensors whose addresses the graph holds.
    return {"PyTorch in a graph": replay, "PyTorch": lambda: step(len(text) - 1)}
