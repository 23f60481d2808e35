//! Filling meshes with sites.

use lanework::lattice::Mesh;
use lanework::{Gpu, Limit};
use proptest::prelude::*;

use super::*;
use crate::support::{open, seeded};

type Triangle = [[f64; 3]; 3];

fn filled(gpu: &Gpu, size: [usize; 3], triangles: &[Triangle]) -> Vec<bool> {
    Shape::mesh(gpu, &Lattice::new(size, 1.0).unwrap(), &Mesh::new(triangles).unwrap()).unwrap().mask().to_vec()
}

fn centres(size: [usize; 3]) -> impl Iterator<Item = [f64; 3]> {
    let site = move |index: usize| [index % size[0], index / size[0] % size[1], index / (size[0] * size[1])];
    (0..size.iter().product()).map(move |index| site(index).map(|at| at as f64 + 0.5))
}

/// A box whose faces look outwards.
fn cuboid(low: [f64; 3], high: [f64; 3]) -> Vec<Triangle> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { high[axis] } else { low[axis] });
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
}

fn inside_out(triangles: Vec<Triangle>) -> Vec<Triangle> {
    triangles.into_iter().map(|[a, b, c]| [b, a, c]).collect()
}

fn volume_sign([a, b, c, d]: [[f64; 3]; 4]) -> f64 {
    let [u, v, w] = [b, c, d].map(|point| [0, 1, 2].map(|axis| point[axis] - a[axis]));
    (0..3).map(|at| u[at] * (v[(at + 1) % 3] * w[(at + 2) % 3] - v[(at + 2) % 3] * w[(at + 1) % 3])).sum()
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Corners lie on sites' centres and between them, so many rays pass through edges and corners.
    #[test]
    fn a_tetrahedron_holds_the_sites_that_are_within_all_its_faces(
        size in [1..40_usize, 1..9_usize, 1..9_usize],
        halves in prop::array::uniform4([-6..70_i32, -4..20_i32, -4..20_i32]),
        is_mixed_up in any::<bool>(),
    ) {
        let corners @ [a, b, c, d] = halves.map(|corner| corner.map(|halves| f64::from(halves) / 2.0));
        prop_assume!(volume_sign(corners) != 0.0);
        let last = if is_mixed_up { [c, b, d] } else { [b, c, d] };
        for (centre, found) in centres(size).zip(filled(gpu(), size, &[[a, c, b], [a, b, d], [a, d, c], last])) {
            let weights = [[centre, b, c, d], [a, centre, c, d], [a, b, centre, d], [a, b, c, centre]];
            let least = weights.map(|points| volume_sign(points) / volume_sign(corners)).into_iter().fold(1.0, f64::min);
            prop_assert!(least.abs() < 1e-4 || found == (least > 0.0), "{centre:?}");
        }
    }
}

#[test]
fn solids_that_overlap_are_joined_and_an_inward_surface_is_a_cavity_in_any_sections() {
    let (size, boxes) =
        ([12, 11, 10], [([1.0; 3], [8.0; 3]), ([6.0, 5.0, -2.0], [15.0, 9.0, 7.0]), ([2.0; 3], [4.0; 3])]);
    let [first, second, cavity] = boxes.map(|(low, high)| cuboid(low, high));
    let triangles = [first, second, inside_out(cavity)].concat();
    let within =
        |centre: [f64; 3]| boxes.map(|(low, high)| (0..3).all(|at| low[at] < centre[at] && centre[at] < high[at]));
    let expected = Vec::from_iter(centres(size).map(within).map(|[first, second, cavity]| first && !cavity || second));
    let small = open(Gpu::builder().limit(Limit::BindingBytes, 4096));
    for (gpu, copies) in [(gpu(), 1), (&small, 10)] {
        assert_eq!(filled(gpu, size, &triangles.repeat(copies)), expected);
    }
    let mut mixed_up = inside_out(triangles.clone());
    [0, 7, 13, 30].into_iter().for_each(|triangle| mixed_up[triangle].swap(1, 2));
    assert_eq!(filled(gpu(), size, &mixed_up), expected);

    let mirrored = Mesh::new(&[triangles[..12].to_vec(), inside_out(triangles[12..24].to_vec())].concat()).unwrap();
    let refusal = Shape::mesh(gpu(), &Lattice::new(size, 1.0).unwrap(), &mirrored).unwrap_err();
    assert!(refusal.to_string().contains("others inwards"), "{refusal}");
}

/// Its faces run through the centres of sites, and its diagonals along rays.
#[test]
fn a_box_on_the_centres_of_sites_has_its_volume() {
    let inside = filled(gpu(), [9; 3], &cuboid([1.5; 3], [5.5; 3]));
    assert_eq!(inside.iter().filter(|&&inside| inside).count(), 64);
}
