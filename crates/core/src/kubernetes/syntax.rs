//! The API server's rules for label keys, label values and namespace names.

use crate::Fault;
use crate::message::Quoted;

const LONGEST_NAME: usize = 63;
const LONGEST_PREFIX: usize = 253;
const NAME_RULE: &str = "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end";

pub fn check_label_key(key: &str) -> Result<(), Fault> {
    let valid = match key.split_once('/') {
        Some((prefix, name)) => prefix.len() <= LONGEST_PREFIX && prefix.split('.').all(is_dns_part) && is_name(name),
        None => is_name(key),
    };
    if valid {
        return Ok(());
    }
    let mend = "after an optional lower-case prefix such as example.com/";
    Err(Fault::new(format_args!("{} is not a label key; use {NAME_RULE}, {mend}", Quoted(key))))
}

pub fn check_label_value(value: &str) -> Result<(), Fault> {
    if value.is_empty() || is_name(value) {
        return Ok(());
    }
    Err(Fault::new(format_args!("{} is not a label value; use {NAME_RULE}", Quoted(value))))
}

pub fn check_namespace(name: &str) -> Result<(), Fault> {
    if name.len() <= LONGEST_NAME && is_dns_part(name) {
        return Ok(());
    }
    let mend = "use at most 63 lower-case letters, digits or '-', with a letter or digit at each end";
    Err(Fault::new(format_args!("{} is not a namespace name; {mend}", Quoted(name))))
}

fn is_name(text: &str) -> bool {
    text.len() <= LONGEST_NAME && is_word(text, b"-_.")
}

fn is_dns_part(text: &str) -> bool {
    is_word(text, b"-") && !text.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn is_word(text: &str, inner_marks: &[u8]) -> bool {
    let bytes = text.as_bytes();
    [bytes.first(), bytes.last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || inner_marks.contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::bare("Pool_1.a", true)]
    #[case::prefixed("node-role.kubernetes.io/control-plane", true)]
    #[case::longest(&"a".repeat(63), true)]
    #[case::too_long(&"a".repeat(64), false)]
    #[case::empty("", false)]
    #[case::empty_prefix("/a", false)]
    #[case::empty_name("example.com/", false)]
    #[case::two_slashes("a/b/c", false)]
    #[case::upper_case_prefix("Example.com/a", false)]
    #[case::double_dot("a..b/c", false)]
    #[case::mark_at_the_end("a-", false)]
    fn judges_label_keys(#[case] key: &str, #[case] valid: bool) {
        assert_eq!(check_label_key(key).is_ok(), valid);
    }
}
