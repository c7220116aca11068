//! Runs a waPC module on wasmi.

use std::path::Path;

use anyhow::{Context, Result};
use pod_placement_harness::{Exchange, Policy, SharedHost};
use wasmi::{Caller, Engine, Extern, Linker, Module, Store, Val};

pub struct Interpreter(Module);

impl Interpreter {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self(Module::new(&Engine::default(), bytes)?))
    }
}

impl Policy for Interpreter {
    fn call(&self, operation: &str, payload: &[u8], host: Option<&SharedHost>) -> Result<Vec<u8>> {
        let mut store = Store::new(self.0.engine(), Exchange::new(operation, payload, host));
        let mut linker = Linker::new(self.0.engine());
        for import in self.0.imports() {
            let (name, signature) =
                (import.name().to_owned(), import.ty().func().context("waPC imports only functions")?);
            let serve = move |mut caller: Caller<'_, Exchange>, arguments: &[Val], results: &mut [Val]| {
                let memory = caller.get_export("memory").and_then(Extern::into_memory);
                let (memory, exchange) = memory.ok_or(wasmi::Error::new("no memory"))?.data_and_store_mut(&mut caller);
                results
                    .fill(exchange.serve(&name, memory, &Vec::from_iter(arguments.iter().filter_map(Val::i32))).into());
                Ok(())
            };
            linker.func_new("wapc", import.name(), signature.clone(), serve)?;
        }
        let instance = linker.instantiate_and_start(&mut store, &self.0)?;
        instance.get_typed_func::<(), ()>(&store, "wapc_init")?.call(&mut store, ())?;
        let sizes = store.data().sizes();
        let status = instance.get_typed_func::<(u32, u32), i32>(&store, "__guest_call")?.call(&mut store, sizes)?;
        store.into_data().finish(status)
    }
}
