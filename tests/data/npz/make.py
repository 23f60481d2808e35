"""Writes the npz files beside it with SciPy. Each holds the same 4 x 6 matrix."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp

dense = np.array([[1, 0, 2, 0, 0, 0], [0, 0, 0, 0, 0, 0], [0, 3, 0, 0, 0, -4], [5, 0, 0, 6, 0, 0]], dtype=float)
blocks = sp.bsr_array(dense, blocksize=(2, 3))
blocks.data = np.asfortranarray(blocks.data)
matrices = {
    "csr": sp.csr_matrix(dense),
    "csc": sp.csc_array(dense.astype(np.float32)),
    "coo": sp.coo_array(dense.astype(np.int16)),
    "bsr": sp.bsr_array(dense, blocksize=(2, 3)),
    "bsr_by_columns": blocks,
    "dia": sp.dia_array(dense),
    "complex": sp.csr_array(dense * 1j),
}
for name, matrix in matrices.items():
    sp.save_npz(Path(__file__).with_name(f"{name}.npz"), matrix, compressed=name != "csc")
