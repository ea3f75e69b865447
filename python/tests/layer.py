# SPDX-License-Identifier: GPL-3.0-or-later
"""The control interface of the checking layer that OPENCL_LAYERS names (docs/checker.md)."""

import ctypes
import functools
import os

PRESENT = "cldsp-checker" in os.environ.get("OPENCL_LAYERS", "")
FUNCTION_NAME = 0x1190


@functools.cache
def _library():
    library = ctypes.CDLL(os.environ["OPENCL_LAYERS"])
    library.cldsp_checker_count.restype = ctypes.c_longlong
    library.cldsp_checker_take_findings.restype = ctypes.c_char_p
    library.cldsp_checker_struck.restype = ctypes.c_char_p
    library.cldsp_checker_kernel.restype = ctypes.c_void_p
    return library


def configure(name, value):
    if _library().cldsp_checker_set(name.encode(), value.encode()) != 0:
        raise ValueError(f"the checking layer refuses {name}={value}")


def count(name):
    return _library().cldsp_checker_count(name.encode())


def alive():
    """How many there are of each thing that a block holds, apart from what its context keeps."""
    return {name: count(name)
            for name in ("queues", "buffers", "kernels", "events", "mappings", "commands")}


def kernels():
    """The handles of those that are alive."""
    return [ctypes.c_void_p(_library().cldsp_checker_kernel(ctypes.c_longlong(index)))
            for index in range(count("kernels"))]


def ask(function, *subject):
    """The bytes with which one of OpenCL's queries answers."""
    query, size = getattr(ctypes.CDLL("libOpenCL.so.1"), function), ctypes.c_size_t()
    assert query(*subject, ctypes.c_size_t(0), None, ctypes.byref(size)) == 0
    answer = ctypes.create_string_buffer(size.value)
    assert query(*subject, size, answer, None) == 0
    return answer.raw


def text(answer):
    return answer.partition(b"\0")[0].decode()


def name_of(kernel):
    return text(ask("clGetKernelInfo", kernel, FUNCTION_NAME))


def take_findings():
    return _library().cldsp_checker_take_findings().decode()


def struck():
    return _library().cldsp_checker_struck().decode()
