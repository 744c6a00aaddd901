"""Runs a job's PyTorch peers for the benchmark. `pytorch.rs` describes the conversation."""

import os
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

# Only answers may reach the benchmark, so whatever a library prints goes to standard error.
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)

try:
    import torch
except (ImportError, OSError) as error:
    print(f"python3 cannot import torch ({error})", file=answers)
    sys.exit()

# Python is slower to queue work than Rust is. So many flushes leave the device no idle gap.
FLUSHES = 8


def load(folder: Path, description: str) -> tuple[str, torch.Tensor]:
    """An input, from a description such as `x:float32:4x8`."""
    name, kind, shape = description.split(":")
    path = folder / f"{name}.in"
    raw = torch.from_file(str(path), size=path.stat().st_size, dtype=torch.uint8)
    return name, raw.cuda().view(getattr(torch, kind)).view(*map(int, shape.split("x")))


def time(work: Callable[[], torch.Tensor], flush: torch.Tensor) -> tuple[torch.Tensor, float]:
    """One run between two events, after reading `flush`."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(FLUSHES):
        flush.sum()
    start.record()
    output = work()
    end.record()
    end.synchronize()
    return output, start.elapsed_time(end)


def serve(folder: Path, flush_bytes: int, descriptions: list[str]) -> None:
    torch.set_grad_enabled(False)
    inputs = dict(load(folder, description) for description in descriptions)
    peers = runpy.run_path(str(folder / "job.py"))["peers"](**inputs)
    flush = torch.zeros(flush_bytes // 4, device="cuda")
    print("ready", *peers, sep="\t", file=answers)
    output = torch.empty(0)
    for request in sys.stdin:
        if name := request.strip():
            # Its memory goes back to PyTorch's cache, so the next run need not ask the driver.
            del output
            output, ms = time(peers[name], flush)
            print(ms, file=answers)
        else:
            saved = str(folder / "output")
            size = output.numel()
            torch.from_file(saved, shared=True, size=size).copy_(output.flatten().float())
            print(size, file=answers)


if torch.cuda.is_available():
    serve(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
else:
    print(f"PyTorch {torch.__version__} cannot use the GPU", file=answers)
