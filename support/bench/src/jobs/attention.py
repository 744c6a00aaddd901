"""PyTorch's causal attention, by those of its fused kernels that can run on this card."""

from collections.abc import Callable
from functools import partial

from torch import Tensor
from torch.backends import cuda
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention


def peers(q: Tensor, k: Tensor, v: Tensor) -> dict[str, Callable[[], Tensor]]:
    def attend(backend: SDPBackend) -> Tensor:
        with sdpa_kernel(backend):
            return scaled_dot_product_attention(q, k, v, is_causal=True)

    found: dict[str, Callable[[], Tensor]] = {}
    # No mask, no dropout, causal, and no heads that share their keys.
    job = cuda.SDPAParams(q, k, v, None, 0.0, True, False)
    if cuda.can_use_flash_attention(job):
        found["FlashAttention-2"] = partial(attend, SDPBackend.FLASH_ATTENTION)
    if cuda.can_use_cudnn_attention(job):
        found["cuDNN"] = partial(attend, SDPBackend.CUDNN_ATTENTION)
    return found or {"PyTorch": partial(attend, SDPBackend.EFFICIENT_ATTENTION)}
