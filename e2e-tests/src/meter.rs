//! Counts a module's instructions and memory. `wasmtime-provider` keeps its store to itself, so this
//! speaks waPC to wasmtime directly.

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use pod_placement_harness::{Exchange, Policy, SharedHost};
use wasmtime_provider::wasmtime::{self, Caller, Config, Engine, Extern, Linker, Store, Val};

/// What one call took. Both figures are the same on every machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// About one unit for each WebAssembly instruction.
    pub fuel: u64,
    /// The size that linear memory grew to, in bytes.
    pub memory: usize,
}

/// A [`Policy`] that remembers the cost of its last call.
pub struct Meter {
    module: wasmtime::Module,
    last: Mutex<Cost>,
}

impl Meter {
    /// Compiles the module at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        let module =
            Engine::new(Config::new().consume_fuel(true)).and_then(|engine| wasmtime::Module::from_file(&engine, path));
        Ok(Self { module: module.map_err(|error| anyhow!("{error:#}"))?, last: Mutex::default() })
    }

    /// The cost of the last call.
    pub fn last(&self) -> Cost {
        self.last.lock().map(|cost| *cost).unwrap_or_default()
    }

    fn run(&self, operation: &str, payload: &[u8], host: Option<&SharedHost>) -> wasmtime::Result<Vec<u8>> {
        let mut store = Store::new(self.module.engine(), Exchange::new(operation, payload, host));
        store.set_fuel(u64::MAX)?;
        let mut linker = Linker::new(self.module.engine());
        for import in self.module.imports() {
            let name = import.name().to_owned();
            linker.func_new(
                "wapc",
                import.name(),
                import.ty().unwrap_func().clone(),
                move |caller, arguments, results| {
                    results.fill(Val::I32(serve(&name, caller, arguments)));
                    Ok(())
                },
            )?;
        }

        let instance = linker.instantiate(&mut store, &self.module)?;
        instance.get_typed_func::<(), ()>(&mut store, "wapc_init")?.call(&mut store, ())?;
        let sizes = store.data().sizes();
        let succeeded =
            instance.get_typed_func::<(u32, u32), i32>(&mut store, "__guest_call")?.call(&mut store, sizes)?;

        let memory = instance.get_memory(&mut store, "memory").map_or(0, |memory| memory.data_size(&store));
        if let Ok(mut last) = self.last.lock() {
            *last = Cost { fuel: u64::MAX - store.get_fuel()?, memory };
        }
        store.into_data().finish(succeeded).map_err(wasmtime::Error::msg)
    }
}

impl Policy for Meter {
    fn call(&self, operation: &str, payload: &[u8], host: Option<&SharedHost>) -> Result<Vec<u8>> {
        self.run(operation, payload, host).map_err(|error| anyhow!("{error:#}"))
    }
}

fn serve(import: &str, mut caller: Caller<'_, Exchange>, arguments: &[Val]) -> i32 {
    let memory = caller.get_export("memory").and_then(Extern::into_memory).expect("a waPC module exports its memory");
    let (memory, exchange) = memory.data_and_store_mut(&mut caller);
    exchange.serve(import, memory, &Vec::from_iter(arguments.iter().map(Val::unwrap_i32)))
}
