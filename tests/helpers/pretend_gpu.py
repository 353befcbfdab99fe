"""A stand-in for a GPU, on which whole fits run.

Tensors stay in main memory, and the storages that would lie on the GPU are marked. Like CUDA, it refuses to mix the two
devices and to make NumPy arrays. Like Apple's GPUs, it refuses float64.
"""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

GPU = torch.device("meta")  # The only other device that a CPU build lets code name.
CPU = torch.device("cpu")
Tensor = torch.Tensor

MAY_MIX = {Tensor.copy_, Tensor.data.__set__, torch._has_compatible_shallow_copy_type}
INDEXING = {Tensor.__getitem__, Tensor.__setitem__}


def memory(tensor):
    with torch._C.DisableTorchFunction():
        if tensor.layout != torch.strided:
            return tensor
        return tensor.untyped_storage()


def is_on_gpu(tensor):
    return getattr(memory(tensor), "is_on_gpu", False)


def mark(tensor):
    if tensor.dtype == torch.float64:
        raise TypeError("float64 on the GPU")
    memory(tensor).is_on_gpu = True
    return tensor


def tensors_in(values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


class PretendGpu(TorchFunctionMode):
    """Inside this context, the device `meta` acts as a GPU. `n_operations` counts those that ran on it."""

    n_operations = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function is torch._C._nn._parse_to:  # It only reads the arguments of `Module.to`.
            return function(*args, **kwargs)
        if function is Tensor.cpu:
            return self.move(args[0], CPU)
        if function is Tensor.to:
            device, dtype, _, layout = torch._C._nn._parse_to(*args[1:], **kwargs)
            return self.move(args[0], device, dtype, layout)
        if kwargs.get("device") is not None:
            device = torch.device(kwargs.pop("device"))
            return self.move(function(*args, **kwargs, device=CPU), device)

        inputs = tensors_in((args, kwargs))
        if not any(map(is_on_gpu, inputs)):
            return function(*args, **kwargs)
        if function == Tensor.device.__get__:
            return GPU
        if function in (Tensor.numpy, Tensor.__array__):
            raise TypeError("a tensor on the GPU is no NumPy array")
        return self.compute(function, args, kwargs, inputs)

    def compute(self, function, args, kwargs, inputs):
        on_cpu = [tensor for tensor in inputs if not is_on_gpu(tensor)]
        takes_cpu_indices = function in INDEXING and is_on_gpu(args[0])
        if function not in MAY_MIX and not takes_cpu_indices and any(tensor.ndim for tensor in on_cpu):
            raise RuntimeError(f"{function.__name__} mixes devices")

        def place(output):
            is_new = isinstance(output, Tensor) and not any(memory(output) is memory(tensor) for tensor in on_cpu)
            return mark(output) if is_new else output

        self.n_operations += 1
        outputs = function(*args, **kwargs)
        return tree_map(place, outputs) if tensors_in(outputs) else outputs

    def move(self, tensor, device, dtype=None, layout=None):
        was_on_gpu = is_on_gpu(tensor)
        to_gpu = was_on_gpu if device is None else device == GPU
        moved = tensor.to(dtype or tensor.dtype, copy=to_gpu != was_on_gpu, memory_format=layout)
        return mark(moved) if to_gpu else moved
