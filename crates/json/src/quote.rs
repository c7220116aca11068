//! Puts other people's text into messages, so that it stays short, on one line, and plainly text.

use std::fmt::{self, Display};

const LONGEST_QUOTE: usize = 100;

/// Shows a value in quotes, escaped and cut short.
pub struct Quoted<T>(pub T);

impl<T: Display> Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start: String = self.0.to_string().chars().take(LONGEST_QUOTE + 1).collect();
        let escaped = start.replace('\\', "\\\\").replace('"', "\\\"");
        write!(f, "\"{}\"", one_line(&escaped, LONGEST_QUOTE))
    }
}

/// Escapes whatever would not print, and cuts the text to `longest` characters.
pub fn one_line(text: &str, longest: usize) -> String {
    if text.len() <= longest && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut line = String::new();
    for character in text.chars().take(longest + 1) {
        match character {
            ' '..='~' => line.push(character),
            _ => line.extend(character.escape_debug()),
        }
    }
    if line.chars().count() > longest {
        line = line.chars().take(longest - 3).collect::<String>() + "...";
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::plain("pool", r#""pool""#)]
    #[case::quotes_and_backslashes(r#"a"b\c"#, r#""a\"b\\c""#)]
    #[case::control_characters("a\nb\u{1b}[31m", r#""a\nb\u{1b}[31m""#)]
    #[case::direction_override("a\u{202e}b", r#""a\u{202e}b""#)]
    #[case::other_scripts("日本", r#""日本""#)]
    fn quotes_text(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(Quoted(text).to_string(), expected);
    }

    #[test]
    fn cuts_by_characters() {
        assert_eq!(one_line("日本語日本語", 6), "日本語日本語");
        assert_eq!(one_line("日本語日本語日", 6), "日本語...");
    }
}
