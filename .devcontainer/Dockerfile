# Debian 12 with Rust, for x86-64 and for Arm. NVIDIA's nvcc works with its g++.
FROM mcr.microsoft.com/devcontainers/rust:1-bookworm

# pip fetches NVIDIA's compilers. The rest build whole CUDA programs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-pip g++ make cmake \
    && rm -rf /var/lib/apt/lists/*
