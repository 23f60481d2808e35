import numpy as np
import scipy.sparse as sp


def line(size):
    return sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(size, size))


def grid(side):
    return sp.csr_array(sp.kronsum(line(side), line(side)))


def flow(side):
    """It is not symmetric."""
    return sp.csr_array(grid(side) + 0.4 * sp.eye_array(side * side, k=1))


def awkward(array):
    """The same numbers strided, reversed, in Fortran's order, big-endian, unaligned and read-only."""
    unaligned = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)
    forms = [np.repeat(array, 2, axis=0)[::2], array[::-1].copy()[::-1], np.asfortranarray(array).copy("K")]
    forms += [array.astype(array.dtype.newbyteorder(">")), unaligned]
    for form in forms:
        form.flags.writeable = False
    return forms
