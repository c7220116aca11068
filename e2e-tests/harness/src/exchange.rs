//! The host's side of waPC, for a runtime that has no waPC library.

use crate::SharedHost;

/// One call to the module.
pub struct Exchange {
    operation: String,
    payload: Vec<u8>,
    host: Option<SharedHost>,
    /// The host's last answer or error.
    from_host: Vec<u8>,
    /// The guest's answer or error.
    from_guest: Vec<u8>,
}

impl Exchange {
    pub fn new(operation: &str, payload: &[u8], host: Option<&SharedHost>) -> Self {
        let (operation, payload) = (operation.to_owned(), payload.to_vec());
        Self { operation, payload, host: host.cloned(), from_host: Vec::new(), from_guest: Vec::new() }
    }

    /// The arguments of `__guest_call`.
    pub fn sizes(&self) -> (u32, u32) {
        (self.operation.len() as u32, self.payload.len() as u32)
    }

    /// Serves one import. Its arguments are addresses, each followed by a length if the guest wrote it.
    pub fn serve(&mut self, import: &str, memory: &mut [u8], arguments: &[i32]) -> i32 {
        let argument = |index: usize| arguments[index].cast_unsigned() as usize;
        let span = |index: usize| argument(index)..argument(index) + argument(index + 1);
        let mut write = |index, bytes: &[u8]| memory[argument(index)..][..bytes.len()].copy_from_slice(bytes);
        match import {
            "__guest_request" => {
                write(0, self.operation.as_bytes());
                write(1, &self.payload);
            }
            "__host_response" | "__host_error" => write(0, &self.from_host),
            "__guest_response" | "__guest_error" => self.from_guest = memory[span(0)].to_vec(),
            "__host_call" => {
                let host = self.host.as_ref().ok_or_else(|| "no cluster".to_owned());
                let answer =
                    host.and_then(|host| host.call(&String::from_utf8_lossy(&memory[span(4)]), &memory[span(6)]));
                let succeeded = answer.is_ok();
                self.from_host = answer.unwrap_or_else(String::into_bytes);
                return succeeded.into();
            }
            _ => {}
        }
        self.from_host.len() as i32
    }

    /// `status` is what `__guest_call` returned.
    pub fn finish(self, status: i32) -> anyhow::Result<Vec<u8>> {
        anyhow::ensure!(status == 1, "{}", String::from_utf8_lossy(&self.from_guest));
        Ok(self.from_guest)
    }
}
