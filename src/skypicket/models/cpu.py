"""Setting a process up to run PyTorch on its CPU."""

import ctypes
import platform

import torch

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def use_cores(cores: int) -> None:
    torch.set_num_threads(cores)
    # glibc hands each large tensor back to the kernel, and faulting it in again costs a fifth of the time or more.
    if platform.libc_ver()[0] == "glibc":
        for option in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**30)
