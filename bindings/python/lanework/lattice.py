"""Stochastic reaction and diffusion, on a lattice or in a well-mixed volume.

Lengths are in metres, times in seconds and concentrations in moles a litre. An array of sites is indexed [x, y, z].

>>> from lanework import lattice
>>> model = lattice.Model()
>>> model.add_species("A")
>>> model.place("A", 100)
>>> decay = model.add_reaction("A ->", 0.5)
>>> lattice.Simulation(model, seed=1, replicates=3).run(2.0, interval=0.5)["A"].shape
(5, 3)
"""

import math
import os
import secrets
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._array import bytes_of, on_host
from ._operands import check_counts
from ._running import ProgressLine, interruptibly, watched

__all__ = ["PARTICLE", "Lattice", "Model", "Result", "Simulation", "load"]

Mask = NDArray[np.bool_]
Names = str | Sequence[str]
Path = str | os.PathLike[str]
Point = Sequence[float]

MOST_COUNTS = 2**31

#: The dtype of an array of particles. `species` is an index into the model's.
PARTICLE = np.dtype([(field, np.uint32) for field in ("replicate", "x", "y", "z", "species")])


def _listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _index(kind: str, name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise KeyError(f"there is no {kind} {name!r}; there are {', '.join(names[:20])}")
    return names.index(name)


def _whole(what: str, given: ArrayLike, shape: tuple[int, ...], dtype: type[np.integer[Any]]) -> NDArray[Any]:
    numbers = on_host(given)
    if numbers.shape != shape:
        raise ValueError(f"{what} has shape {numbers.shape}, but {shape} is needed")
    with np.errstate(invalid="ignore"):
        converted = numbers.astype(dtype)
    if not np.array_equal(converted, numbers):
        raise ValueError(f"{what} must hold whole numbers from 0 to {np.iinfo(dtype).max}")
    return converted


class Lattice:
    """A box of cubic sites. The centre of site [i, j, k] is at (i + ½, j + ½, k + ½) times the spacing.

    `boundaries` is "reflecting", "periodic" or "absorbing", or one for each axis, which may be a pair for its two
    faces. The methods return masks: Boolean arrays of the lattice's shape, to combine with `&`, `|` and `~`.
    """

    def __init__(self, shape: Sequence[int], spacing: float, boundaries: str | Sequence[Names] = "reflecting") -> None:
        axes = [boundaries] * 3 if isinstance(boundaries, str) else boundaries
        faces = [(axis, axis) if isinstance(axis, str) else tuple(axis) for axis in axes]
        self._lattice = _native.Lattice(tuple(shape), spacing, faces)

    @property
    def shape(self) -> tuple[int, ...]:
        """The sites along x, y and z."""
        return tuple(self._lattice.size)

    @property
    def spacing(self) -> float:
        """The side of a site."""
        return self._lattice.spacing

    def box(self, corner: Point, opposite: Point) -> Mask:
        """The sites whose centres are between two corners."""
        return self._mask(self._lattice.solid("box", corner, opposite, 0))

    def sphere(self, centre: Point, radius: float) -> Mask:
        """A ball."""
        return self._mask(self._lattice.solid("sphere", centre, centre, radius))

    def ellipsoid(self, centre: Point, radii: Point) -> Mask:
        """An ellipsoid with these radii along x, y and z."""
        return self._mask(self._lattice.solid("ellipsoid", centre, radii, 0))

    def cylinder(self, start: Point, end: Point, radius: float) -> Mask:
        """A cylinder whose flat ends are centred on two points."""
        return self._mask(self._lattice.solid("cylinder", start, end, radius))

    def capsule(self, start: Point, end: Point, radius: float) -> Mask:
        """That cylinder with a half ball added at each end."""
        return self._mask(self._lattice.solid("capsule", start, end, radius))

    def dilate(self, mask: ArrayLike, distance: float) -> Mask:
        """The sites within this distance of the mask."""
        return self._mask(self._lattice.morph("dilate", self._bytes(mask), distance))

    def erode(self, mask: ArrayLike, distance: float) -> Mask:
        """The sites that are further than this from any outside the mask."""
        return self._mask(self._lattice.morph("erode", self._bytes(mask), distance))

    def shell(self, mask: ArrayLike, thickness: float) -> Mask:
        """The mask's outer layer, such as a membrane. However thin, no particle can hop through it."""
        return self._mask(self._lattice.morph("shell", self._bytes(mask), thickness))

    def _mask(self, sites: bytearray) -> Mask:
        return np.frombuffer(sites, bool).reshape(self.shape, order="F")

    def _bytes(self, mask: ArrayLike) -> bytes:
        sites = _whole("the mask, which is indexed [x, y, z],", mask, self.shape, np.uint8)
        if sites.max() > 1:
            raise ValueError("a mask holds only True and False, or 1 and 0; for a label, pass labels == that")
        return sites.tobytes("F")

    def __repr__(self) -> str:
        return f"lanework.lattice.Lattice({self.shape}, {self.spacing})"


class Model:
    """Species, regions, reactions and a starting state.

    Without a lattice it is well mixed, in a `volume` of litres. Without that either, rates of every order are in
    events a second for each combination of reactants. The region "outside" holds the sites that no other has taken.
    """

    def __init__(self, lattice: Lattice | None = None, *, volume: float | None = None) -> None:
        if lattice is not None and volume is not None:
            raise ValueError("a model has a lattice or a volume, and not both")
        self.lattice = lattice
        self._model = _native.Model(lattice._lattice if lattice else None, volume)

    @classmethod
    def _around(cls, native: _native.Model) -> Self:
        model = cls()
        model._model = native
        if sites := native.lattice():
            model.lattice = Lattice(sites.size, sites.spacing)
            model.lattice._lattice = sites
        return model

    def _sites(self) -> Lattice:
        if self.lattice is None:
            raise ValueError("a well-mixed model has no sites")
        return self.lattice

    @property
    def species(self) -> list[str]:
        """The names of the species, in the order of results."""
        return self._model.names()[0]

    @property
    def regions(self) -> list[str]:
        """The names of the regions, in the order of results."""
        return self._model.names()[1]

    @property
    def reactions(self) -> list[str]:
        """The equations of the reactions, by number."""
        return self._model.names()[2]

    @property
    def timestep(self) -> float | None:
        """The step on a lattice, which is chosen unless it has been set."""
        return self._model.timestep()

    def set_timestep(self, seconds: float, *, allow_coarse: bool = False) -> None:
        """Sets the step. One that gives a large error is refused, unless that is allowed."""
        self._model.set_timestep(seconds, allow_coarse)

    def use_site_rates(self) -> None:
        """Takes rates of order 2 as those within one site, as Lattice Microbes does."""
        self._model.use_site_rates()

    def add_species(self, name: str, diffusion: float = 0.0) -> None:
        """Adds a species that diffuses everywhere with this constant, in m²/s."""
        self._model.add_species(name, diffusion)

    def add_region(self, name: str, mask: ArrayLike) -> None:
        """Adds a region, which takes the mask's sites from any earlier one."""
        self._model.add_region(name, self._sites()._bytes(mask))

    def add_reaction(self, equation: str, rate: float, regions: Names | None = None) -> int:
        """Adds a reaction with mass-action kinetics, such as "A + B -> C" or "-> A", and returns its number.

        The rate is in M/s, 1/s or 1/(M s) for none, one or two reactants.
        """
        return self._model.add_reaction(equation, rate, None if regions is None else _listed(regions))

    def confine(self, species: str, regions: Names) -> None:
        """Keeps a species out of all regions but these."""
        self._model.confine(species, _listed(regions))

    def set_diffusion(self, species: str, source: str, target: str, diffusion: float) -> None:
        """Sets the constant for hops from one region to another, or within one if the two are the same."""
        self._model.set_diffusion(species, source, target, diffusion)

    def hold(self, species: str, region: str, concentration: float) -> None:
        """Holds a species at a concentration in a region."""
        self._model.hold(species, region, concentration)

    def place(
        self,
        species: str,
        count: int | None = None,
        *,
        concentration: float | None = None,
        regions: Names | None = None,
        mask: ArrayLike | None = None,
    ) -> None:
        """Adds a count or a concentration to the starting state, spread evenly over the regions and within the mask."""
        if (count is None) == (concentration is None):
            raise ValueError("give either a count or a concentration")
        check_counts(count=count)
        sites = None if mask is None else self._sites()._bytes(mask)
        self._model.place(species, count or 0, concentration, _listed(regions), sites)

    def place_at(self, species: str, site: Sequence[int], count: int = 1) -> None:
        """Adds particles to one site of the starting state."""
        check_counts(count=count, site=min(site))
        self._model.place_at(species, count, tuple(site))


def load(path: Path, parameters: Mapping[str, float | str] | None = None, *, system_size: float | None = None) -> Model:
    """Reads a TOML, SBML or Lattice Microbes model. What the file says about a run is left out.

    `parameters` replace the file's, as numbers in its units or as text such as "2 /min". `system_size` is the
    particles in an SBML model's unit of substance.
    """
    replaced = [(name, str(value)) for name, value in (parameters or {}).items()]
    return Model._around(watched("reading", lambda _: _native.Model.load(path, replaced, system_size)))


@dataclass(frozen=True, eq=False)
class Result:
    """The counts of a run. `result["A"]` is those of one species, by time and replicate.

    Attributes
    ----------
    times : (times,) array
        The start of the run, and the end of each interval.
    by_region : (times, replicates, regions, species) array
    species, regions : list of str
    """

    times: NDArray[np.float64]
    by_region: NDArray[np.int64]
    species: list[str]
    regions: list[str]

    @property
    def counts(self) -> NDArray[np.int64]:
        """The totals of all regions, by time, replicate and species."""
        return self.by_region.sum(axis=2)

    def __getitem__(self, key: str | tuple[str, str]) -> NDArray[np.int64]:
        """By a species, or by a species and a region."""
        counts = self.by_region[..., _index("species", key if isinstance(key, str) else key[0], self.species)]
        return counts.sum(axis=2) if isinstance(key, str) else counts[..., _index("region", key[1], self.regions)]


class Simulation:
    """Replicates of a model, side by side on the device. Later changes to the model don't reach it.

    A seed gives the same trajectory on every adapter. Without one, a fresh one is drawn, and kept as `seed`.
    After an interrupt it can go on from `time`, which for a well-mixed model is where the interrupted work began.
    """

    def __init__(self, model: Model, *, seed: int | None = None, replicates: int = 1) -> None:
        check_counts(seed=seed, replicates=replicates)
        self.seed = secrets.randbits(64) if seed is None else seed
        self.replicates = replicates
        self.species, self.regions, self.reactions = model.species, model.regions, model.reactions
        self._sites = model._sites
        self._simulation = watched("starting", lambda w: _native.Simulation(w, model._model, self.seed, replicates))
        for message in model._model.warnings():
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._simulation.time()

    def run(
        self, duration: float, interval: float | None = None, hook: Callable[[Self], bool | None] | None = None
    ) -> Result:
        """Simulates `duration` more seconds, and counts at the start and after every `interval`.

        After each count but the first, `hook` gets the simulation. It may read and change the particles, the regions
        and the rates, and ends the run by returning True.
        """
        interval = duration if interval is None else interval
        if not (0 < duration < math.inf and 0 < interval < math.inf):
            raise ValueError(f"the duration and the interval must be positive, but they are {duration} and {interval}")
        if duration / interval * self.replicates * len(self.regions) * len(self.species) > MOST_COUNTS:
            raise ValueError(f"the result would hold over {MOST_COUNTS:,} counts; use a longer interval")
        whole = math.floor(duration / interval * (1 + 1e-12))
        rest = duration - whole * interval
        stretches = [(interval, whole)] + [(rest, 1)] * (rest > 1e-12 * duration)
        times, samples = [self.time], [self._by_region(self._simulation.counts())]
        with ProgressLine("simulating") as line:
            # Without a hook, a whole stretch runs with no return to Python.
            calls = ((step, 1 if hook else count) for step, count in stretches for _ in range(count if hook else 1))
            for step, count in calls:
                times += [times[-1] + step * done for done in range(1, count + 1)]
                samples.append(self._sample(step, count, line))
                line.show(f"{times[-1]:.4f} s simulated")
                if hook and hook(self):
                    break
        return Result(np.array(times), np.concatenate(samples, dtype=np.int64), self.species, self.regions)

    def _sample(self, interval: float, count: int, line: ProgressLine) -> NDArray[np.uint32]:
        return self._by_region(interruptibly(lambda watch: self._simulation.sample(watch, interval, count), line.show))

    def _by_region(self, words: bytearray) -> NDArray[np.uint32]:
        return np.frombuffer(words, np.uint32).reshape(-1, self.replicates, len(self.regions), len(self.species))

    def counts(self) -> NDArray[np.int64]:
        """The particles now, by replicate and species."""
        return self._by_region(self._simulation.counts())[0].sum(axis=1, dtype=np.int64)

    def set_counts(self, counts: ArrayLike) -> None:
        """Replaces those of a well-mixed model."""
        words = _whole("the array of counts", counts, (self.replicates, len(self.species)), np.uint32)
        self._simulation.set_counts(bytes_of(np.ascontiguousarray(words)))

    def particles(self) -> NDArray[np.void]:
        """Every particle on the lattice, with the fields `replicate`, `x`, `y`, `z` and `species`."""
        return np.frombuffer(self._simulation.particles(), PARTICLE)

    def set_particles(self, particles: NDArray[np.void]) -> None:
        """Replaces them all by an array with those fields. If that is refused, the old ones stay."""
        fields = PARTICLE.names or ()
        if not set(fields) <= set(np.asarray(particles).dtype.names or ()):
            raise TypeError("the particles must be an array with the fields of lanework.lattice.PARTICLE")
        columns = [_whole(f"the field {field}", particles[field], (len(particles),), np.uint32) for field in fields]
        self._simulation.set_particles(bytes_of(np.column_stack(columns)))

    def site_counts(self, species: str) -> NDArray[np.int64]:
        """The particles of a species in each site, indexed [replicate, x, y, z]."""
        counts, particles = np.zeros((self.replicates, *self._sites().shape), np.int64), self.particles()
        own = particles[particles["species"] == _index("species", species, self.species)]
        np.add.at(counts, (own["replicate"], own["x"], own["y"], own["z"]), 1)
        return counts

    def site_regions(self) -> NDArray[np.uint8]:
        """Each site's index into `regions`."""
        shape = self._sites().shape
        return np.frombuffer(self._simulation.site_regions(), np.uint8).reshape(shape, order="F")

    def set_site_regions(self, regions: ArrayLike) -> None:
        """Moves sites between the regions. Particles stay where they are."""
        indices = _whole("the array of regions", regions, self._sites().shape, np.uint8)
        self._simulation.set_site_regions(indices.tobytes("F"))

    def rates(self) -> NDArray[np.float64]:
        """The rate of each reaction. For a rate law from a file, it is a factor on that law."""
        return np.array(self._simulation.rates())

    def set_rate(self, reaction: int, rate: float) -> None:
        """Changes the rate of the reaction with this number. One that is too fast for the time step is refused."""
        check_counts(reaction=reaction)
        self._simulation.set_rate(reaction, rate)

    def save(self, path: Path) -> None:
        """Writes a checkpoint, which appears whole or not at all."""
        self._simulation.save(path)

    def restore(self, path: Path) -> None:
        """Goes to a checkpoint of the same model, seed and replicates."""
        self._simulation.restore(path)
