"""The standard module `bz2`, on the GPU. Either reads what the other writes.

The GPU works on many blocks at once, so it gains on tens of megabytes and more, and output comes in large pieces.

>>> from lanework import bz2
>>> bz2.decompress(bz2.compress(b"99 bottles"))
b'99 bottles'
"""

import builtins
import io
import operator
import os
from collections.abc import Callable
from typing import IO, Any

from . import _native
from ._errors import DamagedError
from ._running import ProgressLine, interruptibly

__all__ = ["BZ2Compressor", "BZ2Decompressor", "BZ2File", "compress", "decompress", "open"]

# Anything with the buffer protocol.
Data = Any

# Less than this is gathered before it goes to the device's thread, and more is cut up, so that an interrupt is seen.
SMALLEST_PIECE, LARGEST_PIECE = 1 << 20, 1 << 25

END_MARK, END_MARK_BITS, CRC_BITS = 0x177245385090, 48, 32


def _bytes_of(data: Data) -> memoryview:
    view = memoryview(data)
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def _check_level(compresslevel: int) -> None:
    if not 1 <= operator.index(compresslevel) <= 9:
        raise ValueError("compresslevel must be between 1 and 9")


class BZ2Compressor:
    """Compresses data that comes in pieces."""

    def __init__(self, compresslevel: int = 9, /) -> None:
        _check_level(compresslevel)
        self._writer: _native.Bzip2Writer | None = _native.Bzip2Writer(compresslevel)
        self._held = bytearray()

    def compress(self, data: Data, /) -> bytes:
        """Takes more data, and returns the output that is ready, which is often none."""
        view, writer = _bytes_of(data), self._take_writer()
        if len(self._held) + len(view) < SMALLEST_PIECE:
            self._held += view
            self._writer = writer
            return b""
        output, self._held = [self._write(writer, self._held)], bytearray()
        with ProgressLine("compressing") as line:
            for start in range(0, len(view), LARGEST_PIECE):
                line.show(f"{start / len(view):.0%}")
                output.append(self._write(writer, view[start : start + LARGEST_PIECE]))
        self._writer = writer
        return b"".join(output)

    def flush(self) -> bytes:
        """Ends the stream, and returns the rest of the output."""
        writer = self._take_writer()
        return self._write(writer, self._held) + interruptibly(lambda _: writer.finish())

    def _take_writer(self) -> _native.Bzip2Writer:
        """A call that fails has lost output, so it doesn't put the writer back."""
        writer, self._writer = self._writer, None
        if writer is None:
            raise ValueError("Compressor has been flushed, or was interrupted")
        return writer

    @staticmethod
    def _write(writer: _native.Bzip2Writer, data: bytearray | memoryview) -> bytes:
        return interruptibly(lambda _: writer.write(data))


class _Unpacked:
    """What the streams that `read` gives hold. As in the standard module, other bytes may follow them."""

    def __init__(self, read: Callable[[int], Data]) -> None:
        self._taken = taken = [0]

        def counted(size: int) -> memoryview:
            data = _bytes_of(read(size))
            taken[0] += len(data)
            return data

        self._reader: _native.Bzip2Reader | None = _native.Bzip2Reader(counted)
        self._piece = memoryview(b"")
        self._failure: BaseException | None = None

    def take(self, most: int = -1) -> memoryview:
        """Some of the next bytes, and none only at the end."""
        if not self._piece and (reader := self._reader):
            self._piece = memoryview(self._next_piece(reader))
        size = len(self._piece) if most < 0 else most
        taken, self._piece = self._piece[:size], self._piece[size:]
        return taken

    def _next_piece(self, reader: _native.Bzip2Reader) -> bytes:
        # Reading on after a failure, or after an interrupt that dropped a piece, would leave a gap.
        if self._failure:
            raise OSError(f"an earlier read failed: {self._failure!r}")
        try:
            piece = interruptibly(lambda _: reader.read())
        except BaseException as error:
            self._failure = error
            if isinstance(error, DamagedError) and error.offset == self._taken[0]:
                raise EOFError(f"Compressed file ended before the end-of-stream marker was reached: {error}") from None
            raise
        if not piece:
            self._reader = None
        return piece or b""

    def readall(self) -> bytes:
        pieces, total = [], 0
        with ProgressLine("decompressing") as line:
            while piece := self.take():
                pieces.append(piece)
                total += len(piece)
                line.show(f"{total >> 20} MiB")
        return b"".join(pieces)


def _reading_from(data: memoryview) -> Callable[[int], memoryview]:
    def read(size: int) -> memoryview:
        nonlocal data
        piece, data = data[:size], data[size:]
        return piece

    return read


class _UnpackedFile(io.RawIOBase):
    """It seeks by reading on, from the start if need be."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._start = file.tell() if self.seekable() else 0
        self._unpacked, self._position = _Unpacked(file.read), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return hasattr(self._file, "seekable") and self._file.seekable()

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Data, /) -> int:
        piece = self._unpacked.take(len(buffer))
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def readall(self) -> bytes:
        rest = self._unpacked.readall()
        self._position += len(rest)
        return rest

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        while whence == io.SEEK_END and (piece := self._unpacked.take()):
            self._position += len(piece)
        target = offset if whence == io.SEEK_SET else self._position + offset
        if target < self._position:
            self._file.seek(self._start)
            self._unpacked, self._position = _Unpacked(self._file.read), 0
        while self._position < target and (piece := self._unpacked.take(target - self._position)):
            self._position += len(piece)
        return self._position


class BZ2Decompressor:
    """Decompresses one stream that comes in pieces. Its output starts once the stream's end has come.

    Attributes
    ----------
    eof : bool
        Whether all the output has been returned.
    unused_data : bytes
        What followed the stream.
    needs_input : bool
        Whether there can be no more output without more data.
    """

    def __init__(self) -> None:
        self.eof, self.unused_data, self.needs_input = False, b"", True
        self._held = bytearray()
        # The stream is longer than this, and the output starts after the bytes that were returned.
        self._searched, self._returned = 0, 0
        self._unpacked: _Unpacked | None = None

    def decompress(self, data: Data, max_length: int = -1) -> bytes:
        """Takes more data, and returns the output that is ready, up to `max_length` bytes if that is not negative."""
        if self.eof:
            raise EOFError("End of stream already reached")
        self._held += _bytes_of(data)
        if not b"BZh".startswith(self._held[:3]):
            raise DamagedError("at byte 0: this is not bzip2 data")
        output = bytearray()
        while (unpacked := self._unpacked or self._start()) and not self.eof:
            try:
                while piece := unpacked.take(max_length - len(output) if max_length >= 0 else -1):
                    output += piece
                    self._returned += len(piece)
                if unpacked._piece:
                    break
                self.eof, self.unused_data, self._held = True, bytes(self._held[self._searched :]), bytearray()
            except EOFError:
                # The mark was in the middle of a block, by chance.
                self._unpacked = None
        self.needs_input = self._unpacked is None
        return bytes(output)

    def _start(self) -> _Unpacked | None:
        end = _end_of_stream(self._held, self._searched)
        self._searched = end or len(self._held)
        if end:
            self._unpacked, skipped = _Unpacked(_reading_from(memoryview(self._held[:end]))), 0
            while skipped < self._returned:
                skipped += len(self._unpacked.take(self._returned - skipped))
        return self._unpacked


def _end_of_stream(data: bytearray, after: int) -> int | None:
    """The first length above `after` at which the data ends with an end mark, at any bit, and a CRC."""
    ends = []
    for spare_bits in range(8):
        # These five bytes of the mark are whole, however it is shifted.
        whole = (END_MARK << spare_bits).to_bytes(7)[1:6]
        length = len(whole) + 1 + CRC_BITS // 8
        start = data.find(whole, max(after - length + 1, 1))
        while 0 <= start <= len(data) - length:
            if int.from_bytes(data[start - 1 : start + 6]) >> spare_bits & (1 << END_MARK_BITS) - 1 == END_MARK:
                ends.append(start + length)
                break
            start = data.find(whole, start + 1)
    return min(ends, default=None)


class BZ2File(io.BufferedIOBase):
    """A compressed file, in binary mode. `filename` is a path or a file object, and `mode` is "r", "w", "x" or "a"."""

    def __init__(self, filename: Any, mode: str = "r", *, compresslevel: int = 9) -> None:
        self._file: Any = None
        _check_level(compresslevel)
        if mode not in ("", "r", "rb", "w", "wb", "x", "xb", "a", "ab"):
            raise ValueError(f"Invalid mode: {mode!r}")
        self._is_own = isinstance(filename, str | bytes | os.PathLike)
        if not (self._is_own or hasattr(filename, "read") or hasattr(filename, "write")):
            raise TypeError("filename must be a str, bytes, file or PathLike object")
        # This comes first, so that no file is emptied if there is no device.
        self._compressor = None if mode in ("", "r", "rb") else BZ2Compressor(compresslevel)
        self.mode = "wb" if self._compressor else "rb"
        self._file = builtins.open(filename, (mode[:1] or "r") + "b") if self._is_own else filename  # noqa: SIM115
        self._written = 0
        self._reader = None if self._compressor else io.BufferedReader(_UnpackedFile(self._file), SMALLEST_PIECE)

    def close(self) -> None:
        """Writes the rest, and closes the file if it was given by its path."""
        file, self._file = self._file, None
        try:
            if file is not None and self._compressor:
                file.write(self._compressor.flush())
        finally:
            self._reader = self._compressor = None
            if file is not None and self._is_own:
                file.close()

    def _open_file(self) -> Any:
        if self._file is None:
            raise ValueError("I/O operation on closed file")
        return self._file

    def _reading(self) -> "io.BufferedReader[_UnpackedFile]":
        if not self.readable() or self._reader is None:
            raise io.UnsupportedOperation("File not open for reading")
        return self._reader

    @property
    def closed(self) -> bool:
        return self._file is None

    @property
    def name(self) -> Any:
        return self._open_file().name

    def fileno(self) -> int:
        return int(self._open_file().fileno())

    def readable(self) -> bool:
        return not self.writable()

    def writable(self) -> bool:
        self._open_file()
        return self.mode == "wb"

    def seekable(self) -> bool:
        return self.readable() and self._reading().seekable()

    def peek(self, n: int = 0) -> bytes:
        return self._reading().peek(n)

    def read(self, size: int | None = -1) -> bytes:
        return self._reading().read(size)

    def read1(self, size: int = -1) -> bytes:
        return self._reading().read1(size)

    def readline(self, size: int | None = -1) -> bytes:
        return self._reading().readline(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Going back decompresses from the start again."""
        return self._reading().seek(offset, whence)

    def tell(self) -> int:
        return self._written if self.writable() else self._reading().tell()

    def write(self, data: Data) -> int:
        if not self.writable() or self._compressor is None:
            raise io.UnsupportedOperation("File not open for writing")
        view = _bytes_of(data)
        if output := self._compressor.compress(view):
            self._file.write(output)
        self._written += len(view)
        return len(view)


def open(
    filename: Any,
    mode: str = "rb",
    compresslevel: int = 9,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> Any:
    """Opens a compressed file: as a `BZ2File`, or with "t" in the mode as text."""
    if "t" not in mode:
        for name, value in dict(encoding=encoding, errors=errors, newline=newline).items():
            if value is not None:
                raise ValueError(f"Argument {name!r} not supported in binary mode")
        return BZ2File(filename, mode, compresslevel=compresslevel)
    if "b" in mode:
        raise ValueError(f"Invalid mode: {mode!r}")
    binary: Any = BZ2File(filename, mode.replace("t", ""), compresslevel=compresslevel)
    return io.TextIOWrapper(binary, io.text_encoding(encoding), errors, newline)


def compress(data: Data, compresslevel: int = 9) -> bytes:
    """Compresses the data into one stream."""
    compressor = BZ2Compressor(compresslevel)
    return compressor.compress(data) + compressor.flush()


def decompress(data: Data) -> bytes:
    """Decompresses one or more streams. Damage is an `OSError`, and data that ends too soon a `ValueError`."""
    view = _bytes_of(data)
    try:
        return _Unpacked(_reading_from(view)).readall() if view else b""
    except EOFError as error:
        raise ValueError(str(error).replace("Compressed file", "Compressed data")) from None
