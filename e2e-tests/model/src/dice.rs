//! Choices drawn from bytes, which come from a seed or from the fuzzer.

use arbitrary::Unstructured;
use serde_json::{Map, Value};

/// A source of choices. Once the bytes run out, it always makes the plainest one.
pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    /// Draws from these bytes.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    /// Runs `draw` on the choices that belong to this seed.
    pub fn seeded<T>(seed: u64, draw: impl FnOnce(&mut Dice<'_>) -> T) -> T {
        let mut bytes = [0; 2048];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        draw(&mut Dice::new(&bytes))
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        self.0.int_in_range(low..=high).unwrap_or(low)
    }

    /// True about one time in `times`.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.between(1, times) == times
    }

    /// One of the choices.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() - 1)].clone()
    }

    /// One item of a JSON list.
    pub fn one_of(&mut self, choices: Value) -> Value {
        self.pick(choices.as_array().expect("a list of choices"))
    }

    /// A value one time in `times`, and otherwise null.
    pub fn maybe(&mut self, times: usize, draw: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.one_in(times) { draw(self) } else { Value::Null }
    }

    /// A list of `low` to `high` values.
    pub fn list(&mut self, low: usize, high: usize, mut draw: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.between(low, high)).map(|_| draw(self)).collect()
    }

    /// A map that has each key one time in `times`.
    pub fn map(&mut self, keys: &[&str], times: usize, mut draw: impl FnMut(&mut Self, &str) -> Value) -> Value {
        let mut map = Map::new();
        for key in keys {
            if self.one_in(times) {
                map.insert((*key).to_owned(), draw(self, key));
            }
        }
        map.into()
    }
}
