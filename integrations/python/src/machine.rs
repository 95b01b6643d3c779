//! The machine, as the base of the package's own class.

use std::path::PathBuf;
use std::rc::Rc;

use flinders_oracle as oracle;
use flinders_oracle::{Error, Place, Program, Scalar, Shape, Symbol, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple};

use crate::error::{finish, location, poll};
use crate::game::{self, Writes};
use crate::gte::Gte;
use crate::hooks::{self, Captures};
use crate::loan::Home;
use crate::types::{self, Type};

/// An address, or a symbol's name.
pub(crate) enum Where {
    Address(u32),
    Name(String),
}

impl<'py> FromPyObject<'_, 'py> for Where {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return object.extract().map(Self::Name);
        }
        // A pointer that was read as a signed number is the same address.
        match object.extract::<i64>()? {
            address @ -0x8000_0000..=0xffff_ffff => Ok(Self::Address(address as u32)),
            wide => Err(pyo3::exceptions::PyValueError::new_err(format!("{wide:#x} is not a 32-bit address"))),
        }
    }
}

impl<'a> From<&'a Where> for Place<'a> {
    fn from(place: &'a Where) -> Self {
        match place {
            Where::Address(address) => Self::Address(*address),
            Where::Name(name) => Self::Name(name),
        }
    }
}

/// A machine's whole state at one moment.
#[pyclass(frozen, module = "flinders_oracle")]
pub(crate) struct Snapshot(oracle::Snapshot);

#[pyclass(frozen, unsendable, subclass, module = "flinders_oracle._native")]
pub(crate) struct Machine {
    pub(crate) home: Rc<Home>,
}

impl Machine {
    pub(crate) fn with<T>(
        &self,
        py: Python,
        body: impl FnOnce(&mut oracle::Machine) -> Result<T, Error>,
    ) -> PyResult<T> {
        finish(py, self.home.with(body)?)
    }

    /// Takes a new machine, in place of none or of an empty one.
    fn adopt(&self, py: Python, machine: Result<oracle::Machine, Error>) -> PyResult<()> {
        let mut machine = finish(py, machine)?;
        machine.set_poll(poll);
        self.home.set(machine);
        Ok(())
    }

    /// A structure, an array or bytes is put in fresh memory, and a name stands for its address.
    fn argument(this: &Bound<Self>, object: &Bound<PyAny>, declared: Option<&Py<Type>>) -> PyResult<Value> {
        let declared = declared.map(Py::get);
        match declared.map(|declared| declared.layout.shape()) {
            Some(&Shape::Scalar(kind)) if !object.is_instance_of::<PyString>() => return types::value(kind, object),
            _ => {}
        }
        if let Some(value) = types::untyped(object)? {
            return Ok(value);
        }
        let address = match declared {
            _ if object.is_instance_of::<PyString>() => this.borrow().address(this.py(), object.extract()?)?,
            Some(declared) => {
                let mut bytes = vec![0; declared.layout.size() as usize];
                types::encode(&declared.layout, object, &mut bytes)?;
                this.borrow().with(this.py(), |machine| machine.place_slice(&bytes))?
            }
            None => this.call_method1("place", (object,))?.extract()?,
        };
        Ok(address.into())
    }
}

fn as_type(spec: &Bound<PyAny>) -> PyResult<Py<Type>> {
    Ok(spec.py().import("flinders_oracle._types")?.call_method1("resolve", (spec,))?.extract()?)
}

/// The type of a call's result. Most are a number's name, which is read without calling Python.
pub(crate) enum Returns {
    Nothing,
    Number(Scalar),
    Other(Py<Type>),
}

impl<'py> FromPyObject<'_, 'py> for Returns {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_none() {
            return Ok(Self::Nothing);
        }
        let plain = object.cast::<PyString>().ok().and_then(|text| text.to_cow().ok()?.parse().ok());
        match (plain, object.cast::<Type>()) {
            (Some(kind), _) => Ok(Self::Number(kind)),
            (_, Ok(ready)) => Ok(Self::Other(ready.to_owned().unbind())),
            _ => as_type(&object).map(Self::Other),
        }
    }
}

#[pymethods]
impl Machine {
    /// With no machine yet: the subclass gives it one.
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<PyAny>, _kwargs: Option<&Bound<PyAny>>) -> Self {
        Self { home: Rc::default() }
    }

    fn _create(&self, py: Python, cpu: &str) -> PyResult<()> {
        self.adopt(py, cpu.parse().map(oracle::Machine::new))
    }

    fn _open(&self, py: Python, path: PathBuf, cpu: Option<&str>) -> PyResult<()> {
        let open = || {
            let program = Program::open(path)?;
            let mut machine = oracle::Machine::new(cpu.map_or(Ok(program.cpu()), str::parse)?);
            machine.load(&program).map(|()| machine)
        };
        self.adopt(py, open())
    }

    fn _boot(&self, py: Python, path: PathBuf, disc: Option<PathBuf>, bios: Option<PathBuf>) -> PyResult<()> {
        self.adopt(py, game::boot(path, disc, bios))
    }

    #[getter]
    fn cpu(&self) -> PyResult<String> {
        self.home.with(|machine| machine.cpu().to_string())
    }

    /// Calls a function, and gives its result.
    #[pyo3(signature = (function, /, *args, returns = Returns::Number(Scalar::I32), types = None))]
    fn call<'py>(
        this: &Bound<'py, Self>,
        function: Where,
        args: &Bound<'py, PyTuple>,
        returns: Returns,
        types: Option<Vec<Bound<'py, PyAny>>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let ready = |spec: &Bound<PyAny>| spec.extract::<Py<Type>>().or_else(|_| as_type(spec));
        let types = types.map(|types| types.iter().map(ready).collect::<PyResult<Vec<_>>>()).transpose()?;
        if let Some(types) = types.as_ref().filter(|types| types.len() != args.len()) {
            return Err(PyTypeError::new_err(format!(
                "the function takes {} arguments, and {} were given",
                types.len(),
                args.len()
            )));
        }
        let argument =
            |(index, object)| Self::argument(this, &object, types.as_ref().map(|types: &Vec<_>| &types[index]));
        let (py, values) = (this.py(), args.iter().enumerate().map(argument).collect::<PyResult<Vec<_>>>()?);
        let result = this.borrow().with(py, |machine| machine.call(&function, &values[..]))?;
        match returns {
            Returns::Nothing => Ok(None),
            Returns::Number(kind) => types::number(py, result.value(kind)).map(Some),
            Returns::Other(declared) => declared.get().number(py, result.value(declared.get().scalar())).map(Some),
        }
    }

    /// The address of a symbol, or of `symbol+offset`.
    fn address(&self, py: Python, place: Where) -> PyResult<u32> {
        self.with(py, |machine| machine.address(&place))
    }

    /// An address with the symbol that it lies in.
    fn locate<'py>(&self, py: Python<'py>, address: u32) -> PyResult<Bound<'py, PyAny>> {
        location(py, &self.home.with(|machine| machine.locate(address))?)
    }

    /// The instruction at a place as assembly, if there is memory there.
    fn disassemble(&self, py: Python, place: Where) -> PyResult<Option<String>> {
        self.with(py, |machine| Ok(machine.disassemble(machine.address(&place)?)))
    }

    fn _symbols(&self) -> PyResult<Vec<(String, u32)>> {
        self.home.with(|machine| machine.symbols().map(|symbol| (symbol.name.clone(), symbol.address)).collect())
    }

    /// Names an address.
    #[pyo3(signature = (name, address, size = 0))]
    fn add_symbol(&self, name: String, address: u32, size: u32) -> PyResult<()> {
        self.home.with(|machine| machine.add_symbols([Symbol::new(name, address, size)]))
    }

    /// Gives the warnings.
    fn _load_symbols(&self, py: Python, path: PathBuf, overlay: Option<&str>) -> PyResult<Vec<String>> {
        self.with(py, |machine| {
            let known = machine.symbol_warnings().len();
            match overlay {
                Some(name) => machine.load_overlay_symbols(name, path)?,
                None => machine.load_symbols(path)?,
            }
            Ok(machine.symbol_warnings()[known..].to_vec())
        })
    }

    /// Copies a file as it is to an address.
    fn load_dump(&self, py: Python, path: PathBuf, address: u32) -> PyResult<()> {
        self.with(py, |machine| machine.load_dump(path, address))
    }

    /// Copies a file to an address as an overlay, in place of any others there.
    fn load_overlay(&self, py: Python, name: &str, path: PathBuf, address: u32) -> PyResult<()> {
        self.with(py, |machine| machine.load_overlay(name, path, address))
    }

    /// Names an overlay that a running game will load by itself.
    fn add_overlay(&self, py: Python, name: &str, path: PathBuf, address: u32) -> PyResult<()> {
        self.with(py, |machine| machine.add_overlay(name, path, address))
    }

    /// Loads an overlay that came with the program or was loaded before.
    fn select_overlay(&self, py: Python, name: &str) -> PyResult<()> {
        self.with(py, |machine| machine.select_overlay(name))
    }

    /// A copy of some memory.
    fn read_bytes<'py>(&self, py: Python<'py>, place: Where, size: usize) -> PyResult<Bound<'py, PyBytes>> {
        self.with(py, |machine| Ok(PyBytes::new(py, machine.read_bytes(&place, size)?)))
    }

    /// The bytes of a C string, without the zero at its end.
    fn read_string(&self, py: Python, place: Where) -> PyResult<Vec<u8>> {
        self.with(py, |machine| machine.read_string(&place))
    }

    fn _write_bytes(&self, py: Python, place: Where, data: &[u8]) -> PyResult<()> {
        self.with(py, |machine| machine.write_bytes(&place, data))
    }

    /// A number may be a hardware register's.
    fn _read<'py>(&self, py: Python<'py>, place: Where, layout: &Type) -> PyResult<Bound<'py, PyAny>> {
        let bytes = self.with(py, |machine| match layout.layout.size() {
            1 => machine.read::<[u8; 1]>(&place).map(Vec::from),
            2 => machine.read::<[u8; 2]>(&place).map(Vec::from),
            4 => machine.read::<[u8; 4]>(&place).map(Vec::from),
            size => machine.read_bytes(&place, size as usize).map(Vec::from),
        })?;
        layout.decode(py, &bytes)
    }

    /// Writes only the numbers, so that padding is neither read nor changed.
    fn _write(&self, py: Python, place: Where, layout: &Type, value: &Bound<PyAny>) -> PyResult<()> {
        let size = layout.layout.size() as usize;
        let [mut on_zeros, mut on_ones] = [vec![0; size], vec![0xff; size]];
        types::encode(&layout.layout, value, &mut on_zeros)?;
        types::encode(&layout.layout, value, &mut on_ones)?;
        let bytes: Vec<_> = on_zeros.iter().zip(&on_ones).map(|(first, second)| first == second).collect();
        self.with(py, |machine| {
            let (address, mut offset) = (machine.address(&place)?, 0);
            for run in bytes.chunk_by(|first, second| first == second) {
                if run[0] {
                    machine.write_bytes(address.wrapping_add(offset as u32), &on_zeros[offset..][..run.len()])?;
                }
                offset += run.len();
            }
            Ok(())
        })
    }

    /// Zeroed memory outside the console's RAM. Restoring a snapshot frees what was allocated since.
    fn allocate(&self, py: Python, size: u32) -> PyResult<u32> {
        self.with(py, |machine| machine.allocate(size))
    }

    fn _register(&self, py: Python, name: &str) -> PyResult<u128> {
        self.with(py, |machine| machine.register(name))
    }

    fn _set_register(&self, py: Python, name: &str, value: u128) -> PyResult<()> {
        self.with(py, |machine| machine.set_register(name, value))
    }

    /// The machine's own GTE: what is done to it is done to the machine.
    #[getter]
    fn gte(&self) -> Gte {
        Gte::of(Rc::clone(&self.home))
    }

    /// Draws from the stand-in `rand`, as a port does where the original calls it.
    fn rand(&self) -> PyResult<i32> {
        self.home.with(oracle::Machine::rand)
    }

    /// Adds to the output, as a port does where the original prints.
    fn print(&self, data: &[u8]) -> PyResult<()> {
        self.home.with(|machine| machine.print(data))
    }

    /// What the program has printed since this was last called.
    fn take_output(&self) -> PyResult<Vec<u8>> {
        self.home.with(oracle::Machine::take_output)
    }

    /// Sets how many instructions one call may run. It starts at a thousand million.
    fn set_instruction_limit(&self, limit: u64) -> PyResult<()> {
        self.home.with(|machine| machine.set_instruction_limit(limit))
    }

    /// Sets how arguments are passed, where the program's file does not say or is wrong.
    fn set_convention(&self, py: Python, convention: &str) -> PyResult<()> {
        self.with(py, |machine| convention.parse().map(|convention| machine.set_convention(convention)))
    }

    /// Saves the whole console. It costs what has been written since the last save or restore.
    fn save(&self) -> PyResult<Snapshot> {
        self.home.with(|machine| Snapshot(machine.save()))
    }

    /// Goes back, or forward, to a snapshot.
    fn restore(&self, py: Python, snapshot: &Snapshot) -> PyResult<()> {
        self.with(py, |machine| machine.restore(&snapshot.0))
    }

    /// Puts a built-in stand-in, such as `printf` or `nop`, in place of a function.
    fn stand_in(&self, py: Python, function: Where, name: &str) -> PyResult<()> {
        self.with(py, |machine| machine.stand_in(&function, name))
    }

    /// Puts a stand-in in place of every function that has the name of one, and gives those names.
    fn bind_stand_ins(&self, py: Python) -> PyResult<Vec<&'static str>> {
        self.with(py, oracle::Machine::bind_stand_ins)
    }

    fn _hook(
        &self,
        function: Where,
        callback: &Bound<PyAny>,
        args: Vec<Py<Type>>,
        returns: Option<Py<Type>>,
    ) -> PyResult<()> {
        hooks::replace(self, &function, callback, args, returns)
    }

    fn _watch(
        &self,
        function: Where,
        callback: &Bound<PyAny>,
        args: Vec<Py<Type>>,
        returns: Option<Py<Type>>,
    ) -> PyResult<()> {
        hooks::watch(self, &function, callback, args, returns)
    }

    fn _hook_hardware(&self, address: u32, size: u32, callback: &Bound<PyAny>) -> PyResult<()> {
        hooks::hardware(self, address, size, callback)
    }

    fn _unhook(&self, py: Python, function: Where) -> PyResult<()> {
        self.with(py, |machine| machine.unhook(&function))
    }

    /// From now on, saves the state at each entry of a function, for a check to start from.
    #[pyo3(signature = (function, most = 100))]
    fn capture(&self, py: Python, function: Where, most: usize) -> PyResult<Captures> {
        self.with(py, |machine| machine.capture(&function, most).map(Captures))
    }

    /// How many vertical blanks have begun.
    #[getter]
    fn frame(&self) -> PyResult<u64> {
        self.home.with(|machine| machine.frame())
    }

    /// Runs the game until so many more vertical blanks have begun.
    #[pyo3(signature = (count = 1))]
    fn run_frames(&self, py: Python, count: u64) -> PyResult<()> {
        self.with(py, |machine| (0..count).try_for_each(|_| poll().and_then(|()| machine.run_frames(1))))
    }

    /// Runs the game until it is about to run a place, or for `most_frames`, and says whether it got there.
    fn run_to(&self, py: Python, place: Where, most_frames: u64) -> PyResult<bool> {
        self.with(py, |machine| game::run_to(machine, &place, most_frames))
    }

    fn _press(&self, py: Python, first: u64, end: u64, port: usize, buttons: &str) -> PyResult<()> {
        self.with(py, |machine| machine.press(first..end, port, buttons.parse()?))
    }

    fn _screen(&self, py: Python) -> PyResult<(u32, u32, Vec<u8>)> {
        self.with(py, |machine| machine.screen().map(|screen| (screen.width, screen.height, screen.rgb)))
    }

    /// Writes the whole console to a file.
    fn save_state(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |machine| machine.save_state(path))
    }

    /// Goes to a saved state. The machine must have been booted with the same disc and BIOS.
    fn load_state(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |machine| machine.load_state(path))
    }

    /// From now on, notes who writes to `size` bytes.
    fn watch_writes(&self, py: Python, place: Where, size: u32) -> PyResult<Writes> {
        self.with(py, |machine| machine.watch_writes(&place, size).map(Writes))
    }
}
