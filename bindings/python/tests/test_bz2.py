import bz2 as standard
import io
import tarfile

import numpy as np
import pytest

from lanework import bz2

TEXT = b"".join(b"%d bottles\n" % count for count in range(2000))
PACKED = standard.compress(TEXT)


@pytest.mark.parametrize("data", [b"", TEXT, bytes(1_200_000)], ids=len)
def test_each_module_reads_what_the_other_writes(data):
    assert standard.decompress(bz2.compress(data, 1)) == data
    assert bz2.decompress(standard.compress(data, 1)) == data


def test_any_buffer_is_compressed():
    values = np.arange(100).reshape(10, 10)
    for form in (values, values.T, values[:0]):
        assert standard.decompress(bz2.compress(form)) == form.tobytes()
    with pytest.raises(TypeError):
        bz2.compress("text")


@pytest.mark.parametrize(
    "data", [b"", PACKED * 2, PACKED + b"junk", PACKED[:-5], b"junk", PACKED[:99] + b"!" + PACKED[100:]], ids=range(6)
)
def test_odd_input_has_the_standard_outcome(data):
    for read in (lambda module: module.decompress(data), lambda module: module.open(io.BytesIO(data)).read()):
        try:
            expected = read(standard)
        except (OSError, ValueError, EOFError) as error:
            with pytest.raises(type(error)):
                read(bz2)
        else:
            assert read(bz2) == expected


def test_a_compressor_takes_pieces_until_it_is_flushed():
    compressor = bz2.BZ2Compressor()
    output = [compressor.compress(piece) for piece in (TEXT, bytes(1 << 20), TEXT)] + [compressor.flush()]
    assert standard.decompress(b"".join(output)) == TEXT + bytes(1 << 20) + TEXT
    with pytest.raises(ValueError, match="flushed"):
        compressor.flush()


@pytest.mark.parametrize("length", range(0, 120, 9))
def test_a_decompressor_stops_at_the_end_of_its_stream_at_any_bit(length):
    decompressor, packed = bz2.BZ2Decompressor(), standard.compress(TEXT[:length])
    output = [decompressor.decompress(packed[at : at + 1]) for at in range(len(packed) - 1)]
    assert decompressor.needs_input and not decompressor.eof
    assert b"".join(output) + decompressor.decompress(packed[-1:] + PACKED) == TEXT[:length]
    assert decompressor.eof and decompressor.unused_data == PACKED
    with pytest.raises(EOFError):
        decompressor.decompress(b"")


def test_a_decompressor_keeps_to_its_max_length():
    decompressor = bz2.BZ2Decompressor()
    assert decompressor.decompress(PACKED, 0) == b"" and not decompressor.needs_input
    assert decompressor.decompress(b"", 100) == TEXT[:100] and not decompressor.eof
    assert decompressor.decompress(b"more") == TEXT[100:]
    assert decompressor.eof and decompressor.unused_data == b"more"


def test_an_end_mark_inside_a_block_does_not_end_the_stream():
    # The map of the bytes that a block uses has a word for its 16 groups, and then one for each group that is in use.
    groups = [group for group in range(16) if 0x1772 >> 15 - group & 1]
    words = [0x4538, 0x5090] + [0x8000] * (len(groups) - 2)
    data = bytes(
        16 * group + at for group, word in zip(groups, words, strict=True) for at in range(16) if word >> 15 - at & 1
    )
    packed, decompressor = standard.compress(data), bz2.BZ2Decompressor()
    assert bz2._end_of_stream(bytearray(packed), 0) < len(packed)
    assert decompressor.decompress(packed) == data and decompressor.eof


def test_files_are_written_appended_to_and_read_as_text(tmp_path):
    path = tmp_path / "lines.bz2"
    for mode in ("xt", "at"):
        with bz2.open(path, mode, encoding="utf-8") as file:
            file.write("é\n")
    for module in (standard, bz2):
        with module.open(path, "rt", encoding="utf-8") as file:
            assert list(file) == ["é\n"] * 2
    with pytest.raises(FileExistsError):
        bz2.open(path, "x")
    with pytest.raises(ValueError, match="compresslevel"):
        bz2.open(path, "w", 0)
    assert path.stat().st_size


def test_a_file_seeks_and_says_what_it_cannot_do():
    with bz2.BZ2File(io.BytesIO(PACKED)) as file:
        assert file.readline() == b"0 bottles\n" and file.tell() == 10
        assert file.seek(-8, io.SEEK_END) == len(TEXT) - 8 and file.read() == TEXT[-8:]
        assert file.seek(5) == 5 and file.read(20) == TEXT[5:25]
        with pytest.raises(io.UnsupportedOperation):
            file.write(b"")
    with pytest.raises(ValueError, match="closed"):
        file.read()


def test_tarfile_works_through_a_file(tmp_path):
    (tmp_path / "text").write_bytes(TEXT)
    with bz2.open(tmp_path / "t.bz2", "w") as file, tarfile.open(fileobj=file, mode="w") as archive:
        archive.add(tmp_path / "text", "text")
    with bz2.open(tmp_path / "t.bz2") as file, tarfile.open(fileobj=file, mode="r:") as archive:
        assert archive.extractfile("text").read() == TEXT
