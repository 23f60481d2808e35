"""A steel cantilever, assembled by scikit-fem: its sag under its own weight, and its first mode of vibration.

pip install scikit-fem
python examples/skfem_cantilever.py [cells across]
"""

import sys
from typing import Any

import numpy as np
import skfem
from skfem.helpers import dot
from skfem.models.elasticity import lame_parameters, linear_elasticity

import lanework

LENGTH, SIDE = 1.0, 0.1
YOUNG, POISSON, DENSITY, GRAVITY = 210e9, 0.3, 7850.0, 9.81


def solver(A: Any, b: Any, **_: Any) -> Any:
    """What scikit-fem calls in place of SciPy's spsolve."""
    return lanework.solve(A, b)


def compare_with_theory(across: int) -> tuple[float, float]:
    """The sag and the frequency, each as a multiple of that of a slender beam."""
    side = np.linspace(0, SIDE, across + 1)
    mesh = skfem.MeshHex.init_tensor(np.linspace(0, LENGTH, 10 * across + 1), side, side)
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementHexS2()), intorder=4)
    stiffness = linear_elasticity(*lame_parameters(YOUNG, POISSON)).assemble(basis)
    mass = skfem.BilinearForm(lambda u, v, _: DENSITY * dot(u, v)).assemble(basis)
    weight = skfem.LinearForm(lambda v, _: -DENSITY * GRAVITY * v[2]).assemble(basis)
    clamped = basis.get_dofs(lambda x: x[0] == 0)

    displacements = skfem.solve(*skfem.condense(stiffness, weight, D=clamped), solver=solver)
    free = basis.complement_dofs(clamped)
    modes = lanework.eigen(stiffness[free][:, free], 2, mass[free][:, free])

    sag, frequency = -displacements.min(), np.sqrt(modes.values[0]) / (2 * np.pi)
    print(f"{len(free):,} unknowns: the tip sags by {sag * 1e6:.1f} µm, and the first mode is at {frequency:.1f} Hz")
    rigidity, line_density = YOUNG * SIDE**4 / 12, DENSITY * SIDE**2
    slender_sag = line_density * GRAVITY * LENGTH**4 / (8 * rigidity)
    slender_frequency = 1.8751**2 / (2 * np.pi) * np.sqrt(rigidity / (line_density * LENGTH**4))
    return sag / slender_sag, frequency / slender_frequency


if __name__ == "__main__":
    ratios = compare_with_theory(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
    print("Those are {:.3f} and {:.3f} times what beam theory gives.".format(*ratios))
