import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lanework import lattice

SPACING = 50e-9


def decay(count=1000):
    model = lattice.Model()
    model.add_species("A")
    model.place("A", count)
    model.add_reaction("A ->", 1.0)
    return model


def walled():
    """A diffuses in a room of uneven sides, and B stands still."""
    model, room = lattice.Model(lattice.Lattice((4, 5, 6), SPACING)), np.zeros((4, 5, 6), bool)
    room[:1, 1:3, 2:5] = True
    model.add_region("room", room)
    model.add_species("A", 1e-12)
    model.add_species("B")
    model.confine("A", "room")
    model.place("A", 20)
    model.place_at("B", (3, 0, 5), 2)
    return model, room


def test_decay_has_its_mean_and_a_last_interval_may_be_short():
    result = lattice.Simulation(decay(), seed=1, replicates=100).run(1.0, 0.4)
    assert_allclose(result.times, [0, 0.4, 0.8, 1])
    assert result.counts.shape == (4, 100, 1)
    # Four standard errors.
    assert_allclose(result["A"].mean(axis=1), 1000 * np.exp(-result.times), atol=6.4)


@pytest.mark.parametrize("hook", [None, lambda _: None])
@pytest.mark.parametrize(("duration", "times"), [(0.3, [0, 0.1, 0.2, 0.3]), (0.05, [0, 0.05])])
def test_rounding_adds_and_loses_no_interval(duration, times, hook):
    assert_allclose(lattice.Simulation(decay()).run(duration, 0.1, hook).times, times)


def test_masks_sites_and_particles_are_all_indexed_by_x_y_z():
    model, room = walled()
    simulation = lattice.Simulation(model, seed=1, replicates=2)
    result = simulation.run(0.003)
    assert_array_equal(simulation.site_regions(), room)
    assert_array_equal(simulation.site_counts("A").sum(axis=0) > 0, room)
    assert_array_equal(np.argwhere(simulation.site_counts("B")), [[0, 3, 0, 5], [1, 3, 0, 5]])
    assert (result["A", "room"] == 20).all() and (result["B", "outside"] == 2).all()


def test_shapes_hold_the_sites_whose_centres_are_inside():
    sites, centre = lattice.Lattice((6, 7, 8), 1.0), (2.1, 3.2, 4.3)
    offsets = np.indices(sites.shape) + 0.5 - np.reshape(centre, (3, 1, 1, 1))
    ball = sites.sphere(centre, 2.5)
    assert_array_equal(ball, np.linalg.norm(offsets, axis=0) < 2.5)
    assert_array_equal(sites.capsule(centre, (2.1, 3.2, 4.3001), 2.5), ball)
    assert_array_equal(sites.ellipsoid(centre, (2.5,) * 3), ball)
    assert sites.box((0, 0, 0), (1, 2, 3)).sum() == 6
    assert sites.cylinder((0.5, 0.5, 0), (0.5, 0.5, 4), 0.4).sum() == 4
    assert sites.dilate(sites.box((2, 2, 2), (3, 3, 3)), 1.0).sum() == 7
    assert_array_equal(sites.shell(ball, 2.0), ball & ~sites.erode(ball, 2.0))


def test_a_hook_changes_particles_and_regions_and_ends_the_run():
    model, room = walled()

    def hook(simulation):
        particles = simulation.particles()
        particles["species"][:5] = 1
        simulation.set_particles(particles[particles["x"] == 0])
        simulation.set_site_regions(np.ones_like(room))
        return simulation.time > 0.0015

    result = lattice.Simulation(model, seed=1).run(1.0, 0.001, hook)
    assert_allclose(result.times, [0, 0.001, 0.002])
    assert_array_equal(result.counts[:, 0], [[20, 2], [20, 2], [15, 5]])


def test_a_hook_changes_counts_and_rates():
    def hook(simulation):
        simulation.set_counts([[77]])
        simulation.set_rate(0, 0.0)

    simulation = lattice.Simulation(decay(), seed=1)
    assert_array_equal(simulation.run(3.0, 1.0, hook)["A"][2:], 77)
    assert simulation.rates() == [0] and simulation.counts() == [[77]]


def test_a_drawn_seed_and_a_checkpoint_repeat_a_run(tmp_path):
    first = lattice.Simulation(decay())
    first.save(tmp_path / "start")
    counts = first.run(1.0, 0.25).counts
    assert_array_equal(lattice.Simulation(decay(), seed=first.seed).run(1.0, 0.25).counts, counts)
    first.restore(tmp_path / "start")
    assert_array_equal(first.run(1.0, 0.25).counts, counts)


def test_a_file_is_loaded_with_other_parameters(tmp_path):
    path = tmp_path / "decay.toml"
    path.write_text("parameters.k = '0.5 /s'\nspecies.A.count = 100\n[[reaction]]\nequation = 'A ->'\nrate = 'k'")
    simulation = lattice.Simulation(lattice.load(path, {"k": "120 /min"}))
    assert simulation.species == ["A"] and simulation.rates() == [2]
    with pytest.raises(FileNotFoundError):
        lattice.load(tmp_path / "absent.toml")
    path.write_text("species.A.count = ")
    with pytest.raises(ValueError, match="line 1"):
        lattice.load(path)


def test_bad_input_is_refused_with_its_cause():
    (model, room), mixed = walled(), lattice.Simulation(decay())
    for call, message in [
        (lambda: model.add_region("turned", room.T), r"has shape \(6, 5, 4\)"),
        (lambda: model.add_region("labels", room * 2), "only True and False"),
        (lambda: model.add_reaction("A -> C", 1), "C"),
        (lambda: model.place("A"), "either a count or a concentration"),
        (lambda: decay().add_region("room", room), "no sites"),
        (lambda: lattice.Lattice((1, 1, 1), 1, "open"), "no boundary `open`"),
        (lambda: mixed.set_counts([[-1]]), "whole numbers"),
        (lambda: mixed.run(1.0, 0), "must be positive"),
        (lambda: mixed.run(1.0, 1e-12), "use a longer interval"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
