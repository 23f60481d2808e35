//! bzip2's streaming forms.

use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex};

use lanework::compress::bzip2::{Bzip2, Reader, Writer};
use lanework::{Error, Result};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::buffer::elements_of;
use crate::errors::value_error;
use crate::process::{Held, detached, gpu, lock};

/// The most bytes that Python is asked for at once.
const PIECE: usize = 1 << 24;

fn cause_of(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| Error::caller(PyErr::from(error)))
}

#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[pyclass(frozen, module = "lanework._native")]
pub struct Bzip2Writer {
    writer: Held<Mutex<Option<Writer<Output>>>>,
    output: Output,
}

impl Bzip2Writer {
    /// The output that is ready after `work`.
    fn step<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(Writer<Output>) -> Result<Option<Writer<Output>>> + Send,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let ready = detached(py, || {
            let mut writer = lock(&self.writer);
            *writer =
                work(writer.take().ok_or_else(|| value_error("the compressor has been flushed, or has failed"))?)?;
            Ok(std::mem::take(&mut *lock(&self.output.0)))
        });
        Ok(PyBytes::new(py, &ready?))
    }
}

#[pymethods]
impl Bzip2Writer {
    #[new]
    fn new(py: Python<'_>, level: u32) -> PyResult<Self> {
        let output = Output::default();
        let writer = detached(py, || Bzip2::compress(gpu()?, level).writer(output.clone()))?;
        Ok(Self { writer: Held::new(Mutex::new(Some(writer))), output })
    }

    fn write<'py>(&self, py: Python<'py>, data: PyBuffer<u8>) -> PyResult<Bound<'py, PyBytes>> {
        self.step(py, |mut writer| writer.write_all(elements_of(&data)?).map(|()| Some(writer)).map_err(cause_of))
    }

    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        self.step(py, |writer| writer.finish().map(|_| None).map_err(cause_of))
    }
}

/// The `read` of a Python file.
struct Input(Py<PyAny>);

impl Read for Input {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let data = Python::attach(|py| self.0.bind(py).call1((room.len().min(PIECE),))?.extract::<PyBuffer<u8>>());
        let data = data.map_err(|error| io::Error::other(Error::caller(error)))?;
        let bytes = elements_of(&data).map_err(io::Error::other)?;
        let room = room.get_mut(..bytes.len()).ok_or_else(|| io::Error::other("read returned too many bytes"))?;
        room.copy_from_slice(bytes);
        Ok(bytes.len())
    }
}

#[pyclass(frozen, module = "lanework._native")]
pub struct Bzip2Reader(Held<Mutex<Reader<Input>>>);

#[pymethods]
impl Bzip2Reader {
    #[new]
    fn new(py: Python<'_>, read: Py<PyAny>) -> PyResult<Self> {
        detached(py, || Ok(Self(Held::new(Mutex::new(Bzip2::decompress(gpu()?).reader(Input(read))?)))))
    }

    /// The next piece of output, or `None` at bytes that are no stream. It is empty at the end.
    fn read<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyBytes>>> {
        detached(py, || {
            let mut reader = lock(&self.0);
            let piece = match reader.fill_buf().map_err(cause_of) {
                Err(Error::TrailingBytes { .. }) => return Ok(None),
                outcome => outcome?,
            };
            let (bytes, len) = (Python::attach(|py| PyBytes::new(py, piece).unbind()), piece.len());
            reader.consume(len);
            Ok(Some(bytes))
        })
        .map(|bytes| bytes.map(|bytes| bytes.into_bound(py)))
    }
}
