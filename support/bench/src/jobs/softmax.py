"""PyTorch's softmax of each row."""

from collections.abc import Callable

from torch import Tensor


def peers(scores: Tensor) -> dict[str, Callable[[], Tensor]]:
    return {"PyTorch": lambda: scores.softmax(dim=1)}
