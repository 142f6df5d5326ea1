"""PyTorch Geometric, made importable beside a torch that has dropped TorchScript.

On import, its release 2.8 passes two pooling classes, which fnd does not use, to `torch.jit.script`.
"""

import torch

if _lacking := not hasattr(torch.jit, "script"):
    torch.jit.script = lambda unchanged: unchanged
try:
    from torch_geometric.data import Batch, Data
    from torch_geometric.nn import GATConv
    from torch_geometric.utils import scatter, softmax
finally:
    if _lacking:
        del torch.jit.script

__all__ = ["Batch", "Data", "GATConv", "scatter", "softmax"]
