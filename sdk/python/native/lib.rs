//! The engine, for Python: it opens a store, and calls operations by name with JSON in and out. Signatures and types
//! are on the Python side, which the HTTP client shares.

#![cfg(feature = "extension")]

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use retentio::blocking::Memory;
use retentio::{Code, Config, Error, Result};
use retentio_core::json;

const SIGNAL_CHECK: Duration = Duration::from_millis(100);

pyo3::create_exception!(retentio._native, Failure, PyException, "Its arguments are the code, the detail and a wait.");

fn raise(error: Error) -> PyErr {
    Failure::new_err((error.code.as_str(), error.detail, error.retry_after.map(|wait| wait.as_secs_f64())))
}

fn internal(cause: impl std::fmt::Display) -> PyErr {
    raise(Error::new(Code::Internal, format!("the operation did not finish: {cause}")))
}

/// Does the work on a thread of its own, while this one waits without the GIL. Ctrl-C ends the wait, and not the work.
fn interruptibly<T: Send + 'static>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send + 'static) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().name("retentio-call".to_owned());
    thread.spawn(move || drop(sender.send(work()))).map_err(internal)?;
    let receiver = Mutex::new(receiver);
    loop {
        match py.detach(|| receiver.lock().recv_timeout(SIGNAL_CHECK)) {
            Ok(outcome) => return outcome.map_err(raise),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => return Err(internal("it panicked")),
        }
    }
}

/// An open store, as one tenant sees it.
#[pyclass(frozen)]
struct Store {
    memory: Mutex<Option<Memory>>,
    process: u32,
}

#[pymethods]
impl Store {
    #[new]
    fn open(py: Python<'_>, settings: String, tenant: String) -> PyResult<Self> {
        let wrong = |error: Error| Error::new(Code::InvalidConfig, error.detail);
        let open = move || Memory::with_config(json::parse(settings.as_bytes()).map_err(wrong)?)?.tenant(&tenant);
        Ok(Self { memory: Mutex::new(Some(interruptibly(py, open)?)), process: std::process::id() })
    }

    fn call(&self, py: Python<'_>, entity: Option<String>, operation: String, request: String) -> PyResult<String> {
        let refuse = |problem| raise(Error::new(Code::InvalidInput, problem));
        if self.is_inherited() {
            return Err(refuse("this memory was opened before the process forked; open one in each process"));
        }
        let memory = self.memory.lock().clone().ok_or_else(|| refuse("this memory is closed; open another"))?;
        interruptibly(py, move || match entity {
            Some(id) => memory.entity(&id)?.call(&operation, request.as_bytes()),
            None => memory.call(&operation, request.as_bytes()),
        })
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        let Some(memory) = self.take() else { return Ok(()) };
        interruptibly(py, move || {
            drop(memory);
            Ok(())
        })
    }

    /// Whether this process is a fork of the one that opened it.
    fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }
}

impl Store {
    fn take(&self) -> Option<Memory> {
        let memory = self.memory.lock().take();
        if self.is_inherited() {
            // A fork has none of the threads, and must not close its parent's connections.
            std::mem::forget(memory);
            return None;
        }
        memory
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.take();
    }
}

/// The settings that the `retentio` command would use, as JSON.
#[pyfunction]
fn load_settings(file: Option<PathBuf>) -> PyResult<String> {
    serde_json::to_string(&Config::load(file.as_deref()).map_err(raise)?).map_err(internal)
}

/// Runs the `retentio` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| retentio_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Failure", module.py().get_type::<Failure>())?;
    module.add_class::<Store>()?;
    module.add_function(wrap_pyfunction!(load_settings, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
