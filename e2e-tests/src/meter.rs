//! Counts a module's instructions and memory. `wasmtime-provider` keeps its store to itself, so this
//! speaks waPC to wasmtime directly.

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use pod_placement_cli::{Policy, SharedHost};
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

struct Exchange {
    operation: String,
    payload: Vec<u8>,
    host: Option<SharedHost>,
    /// The host's last answer or error.
    from_host: Vec<u8>,
    /// The guest's answer or error.
    from_guest: Vec<u8>,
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
        let exchange = Exchange {
            operation: operation.to_owned(),
            payload: payload.to_vec(),
            host: host.cloned(),
            from_host: Vec::new(),
            from_guest: Vec::new(),
        };
        let mut store = Store::new(self.module.engine(), exchange);
        store.set_fuel(u64::MAX)?;
        let mut linker = Linker::new(self.module.engine());
        for import in self.module.imports() {
            let name = import.name().to_owned();
            linker.func_new(
                "wapc",
                import.name(),
                import.ty().unwrap_func().clone(),
                move |caller, arguments, results| {
                    results.fill(Val::I32(serve(&name, caller, arguments) as i32));
                    Ok(())
                },
            )?;
        }

        let instance = linker.instantiate(&mut store, &self.module)?;
        instance.get_typed_func::<(), ()>(&mut store, "wapc_init")?.call(&mut store, ())?;
        let sizes = (u32::try_from(operation.len())?, u32::try_from(payload.len())?);
        let succeeded =
            instance.get_typed_func::<(u32, u32), i32>(&mut store, "__guest_call")?.call(&mut store, sizes)?;

        let memory = instance.get_memory(&mut store, "memory").map_or(0, |memory| memory.data_size(&store));
        if let Ok(mut last) = self.last.lock() {
            *last = Cost { fuel: u64::MAX - store.get_fuel()?, memory };
        }
        match (succeeded, store.into_data().from_guest) {
            (1, response) => Ok(response),
            (_, error) => wasmtime::bail!("{}", String::from_utf8_lossy(&error)),
        }
    }
}

impl Policy for Meter {
    fn call(&self, operation: &str, payload: &[u8], host: Option<&SharedHost>) -> Result<Vec<u8>> {
        self.run(operation, payload, host).map_err(|error| anyhow!("{error:#}"))
    }
}

/// One waPC import. Its arguments are addresses, each followed by a length if the guest wrote it.
fn serve(name: &str, mut caller: Caller<'_, Exchange>, arguments: &[Val]) -> usize {
    let memory = caller.get_export("memory").and_then(Extern::into_memory).expect("a waPC module exports its memory");
    let (memory, exchange) = memory.data_and_store_mut(&mut caller);
    let argument = |index: usize| arguments[index].unwrap_i32().cast_unsigned() as usize;
    let span = |index: usize| argument(index)..argument(index) + argument(index + 1);
    let mut write = |index, bytes: &[u8]| memory[argument(index)..][..bytes.len()].copy_from_slice(bytes);
    match name {
        "__guest_request" => {
            write(0, exchange.operation.as_bytes());
            write(1, &exchange.payload);
        }
        "__host_response" | "__host_error" => write(0, &exchange.from_host),
        "__guest_response" | "__guest_error" => exchange.from_guest = memory[span(0)].to_vec(),
        "__host_call" => {
            let host = exchange.host.as_ref().ok_or_else(|| "no cluster".to_owned());
            let answer = host.and_then(|host| host.call(&String::from_utf8_lossy(&memory[span(4)]), &memory[span(6)]));
            let succeeded = answer.is_ok();
            exchange.from_host = answer.unwrap_or_else(String::into_bytes);
            return succeeded.into();
        }
        _ => {}
    }
    exchange.from_host.len()
}
