//! Keeps answers that take a pass over the nodes, since most workloads ask the same few questions.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Default)]
pub struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<Arc<T>>>>>);

impl<T> Memo<T> {
    pub fn get(&self, question: String, answer: impl FnOnce() -> T) -> Arc<T> {
        let cell = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(question).or_default());
        Arc::clone(cell.get_or_init(|| Arc::new(answer())))
    }
}
