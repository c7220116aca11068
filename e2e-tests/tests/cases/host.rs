//! A case's cluster, which notes each call.

use std::sync::Mutex;

use pod_placement::host::Host;
use pod_placement_harness::OfflineCluster;
use serde_json::Value;

use crate::case::{Case, HostError};

pub struct Exchange {
    pub operation: String,
    pub query: Value,
    pub answer: Result<Vec<u8>, String>,
}

pub struct Recorder {
    cluster: OfflineCluster,
    error: Option<HostError>,
    exchanges: Mutex<Vec<Exchange>>,
}

impl Recorder {
    pub fn new(case: &Case) -> Self {
        Self { cluster: OfflineCluster::new(&case.cluster()), error: case.host_error, exchanges: Mutex::default() }
    }

    pub fn take(&self) -> Vec<Exchange> {
        std::mem::take(&mut self.exchanges.lock().unwrap())
    }
}

impl Host for Recorder {
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        let answer = match self.error {
            None => self.cluster.call(operation, query),
            Some(HostError::NotGranted) => Err("Policy has not been granted access to Kubernetes resources.".into()),
            Some(HostError::Forbidden) => Err("ApiError: Forbidden\n\nStack backtrace:\n   0: frame".into()),
        };
        let query = serde_json::from_slice(query).unwrap();
        self.exchanges.lock().unwrap().push(Exchange {
            operation: operation.to_owned(),
            query,
            answer: answer.clone(),
        });
        answer
    }
}
