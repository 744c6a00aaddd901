import sys
from ctypes import CDLL, addressof, byref, c_float, c_int, c_size_t, c_uint64, c_void_p, sizeof

cuda = CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    if code := cuda[name](*arguments):
        sys.exit(f"{name} failed with code {code}")


context, module, kernel, on_device = c_void_p(), c_void_p(), c_void_p(), c_uint64()
call("cuInit", 0)
call("cuCtxCreate_v2", byref(context), 0, 0)
call("cuModuleLoad", byref(module), sys.argv[1].encode())
call("cuModuleGetFunction", byref(kernel), module, b"double_each")

values, n = (c_float * 3)(1, 2, 3), c_int(3)
size = c_size_t(sizeof(values))
call("cuMemAlloc_v2", byref(on_device), size)
call("cuMemcpyHtoD_v2", on_device, values, size)
arguments = (c_void_p * 2)(addressof(on_device), addressof(n))
call("cuLaunchKernel", kernel, 1, 1, 1, 32, 1, 1, 0, None, arguments, None)
call("cuMemcpyDtoH_v2", values, on_device, size)
print(list(values))
