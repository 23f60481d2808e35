//! `lanework matrix spy`.

use crate::support::{Folder, assert_transcript};

/// The path 0 - 2 - 1 - 3, with its diagonal.
const PATH: &str =
    "%%MatrixMarket matrix coordinate real symmetric\n4 4 7\n1 1 3\n2 2 3\n3 3 3\n4 4 3\n3 1 1\n3 2 1\n4 2 1\n";

#[test]
fn the_pattern_is_printed_before_and_after_reordering() {
    let folder = Folder::with_cases(&["io09_integer", "op03_empty_rows", "sv04_breakdown"]);
    folder.write("path.mtx", PATH);
    folder.write("huge.mtx", "%%MatrixMarket matrix coordinate real general\n4000000000 4000000000 1\n1 1 1\n");
    assert_transcript!(folder.transcript(&[
        "matrix spy path.mtx --size 8",
        "matrix spy path.mtx -o path.png --json",
        "matrix spy sv04.mtx --size 2",
        "matrix spy sv04.mtx --size 2 --no-matching",
        "matrix spy op03.mtx --size 6",
        "matrix spy io09.mtx --size 6",
        "matrix spy huge.mtx",
        "matrix spy path.mtx -o path.jpg",
        "matrix spy path.mtx --size 0",
    ]));
}

#[test]
fn the_picture_has_a_black_pixel_for_each_entry() {
    let folder = Folder::new();
    folder.write("path.mtx", PATH);
    folder.run("matrix spy path.mtx -o path.PNG --size 4 --json").json(0);
    let file = std::io::BufReader::new(std::fs::File::open(folder.path("path.PNG")).unwrap());
    let mut pixels = vec![0; 14 * 8];
    let frame = png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!((frame.width, frame.height), (14, 8));
    let letter = |&pixel: &u8| {
        if pixel == 0 {
            '#'
        } else if pixel == 255 {
            '.'
        } else {
            ' '
        }
    };
    let lines: Vec<String> = pixels.chunks(14).map(|line| line.iter().map(letter).collect()).collect();
    assert_eq!(lines[2..6], ["  #.#.  ##..  ", "  .###  ###.  ", "  ###.  .###  ", "  .#.#  ..##  "]);
}
