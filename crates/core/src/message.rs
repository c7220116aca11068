//! Words for messages.

use std::fmt::{Display, Write};

pub use crate::json::{Quoted, one_line};

const MOST_EXAMPLES: usize = 3;

/// Joins the first few items with commas, and counts the rest.
pub fn examples<T: Display>(items: impl ExactSizeIterator<Item = T>) -> String {
    let unlisted = items.len().saturating_sub(MOST_EXAMPLES);
    let mut text = String::new();
    for (index, item) in items.take(MOST_EXAMPLES).enumerate() {
        let _ = write!(text, "{}{item}", if index == 0 { "" } else { ", " });
    }
    if unlisted > 0 {
        let _ = write!(text, " and {unlisted} more");
    }
    text
}

/// `Nodes`, `RuntimeClasses`.
pub fn plural(noun: &str) -> String {
    format!("{noun}{}", if noun.ends_with('s') { "es" } else { "s" })
}

/// `1 node`, `2 nodes`.
pub fn counted(count: u64, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {}", plural(noun)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_examples_that_it_leaves_out() {
        assert_eq!(examples(1..4), "1, 2, 3");
        assert_eq!(examples(1..6), "1, 2, 3 and 2 more");
    }
}
