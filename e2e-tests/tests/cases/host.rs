//! A case's cluster, which notes each call.

use std::sync::Mutex;

use pod_placement::host::Host;
use pod_placement_harness::SharedHost;
use serde_json::Value;

pub struct Exchange {
    pub operation: String,
    pub query: Value,
    pub answer: Result<Vec<u8>, String>,
}

pub struct Recorder {
    host: SharedHost,
    exchanges: Mutex<Vec<Exchange>>,
}

impl Recorder {
    pub fn new(host: SharedHost) -> Self {
        Self { host, exchanges: Mutex::default() }
    }

    pub fn take(&self) -> Vec<Exchange> {
        std::mem::take(&mut self.exchanges.lock().unwrap())
    }
}

impl Host for Recorder {
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        let answer = self.host.call(operation, query);
        let query = serde_json::from_slice(query).unwrap();
        self.exchanges.lock().unwrap().push(Exchange {
            operation: operation.to_owned(),
            query,
            answer: answer.clone(),
        });
        answer
    }
}
