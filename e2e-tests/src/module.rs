//! A compiled module, on the crates that Kubewarden's own host uses.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use pod_placement_harness::{Policy, SharedHost};
use wapc::{HostCallback, WapcHost};
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

use crate::in_repository;

/// A waPC module, compiled and ready to instantiate.
pub struct Module(WasmtimeEngineProviderPre);

impl Module {
    /// Compiles the module at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self(WasmtimeEngineProviderBuilder::new().module_bytes(&bytes).build_pre()?))
    }

    /// The repository's `policy.wasm`.
    ///
    /// # Panics
    /// If it has not been built.
    pub fn built() -> &'static Self {
        static MODULE: LazyLock<Module> =
            LazyLock::new(|| Module::load(&in_repository("policy.wasm")).expect("run `make policy.wasm` first"));
        &MODULE
    }
}

impl Policy for Module {
    fn call(&self, operation: &str, payload: &[u8], host: Option<&SharedHost>) -> Result<Vec<u8>> {
        let callback = host.cloned().map(|host| -> Box<HostCallback> {
            Box::new(move |_, binding, namespace, operation, query| match (binding, namespace) {
                ("kubewarden", "kubernetes") => Ok(host.call(operation, query)?),
                _ => Err(format!("no such capability: {binding}/{namespace}").into()),
            })
        });
        Ok(WapcHost::new(Box::new(self.0.rehydrate(None)?), callback)?.call(operation, payload)?)
    }
}
