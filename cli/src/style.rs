//! Colours for a terminal. `anstream` drops them where they do not belong.

use anstyle::{AnsiColor, Style};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

pub fn diff_line(line: &str) -> String {
    let style = match line.chars().next() {
        Some('+') => GREEN,
        Some('-') => RED,
        _ => DIM,
    };
    format!("{style}{line}{style:#}")
}
