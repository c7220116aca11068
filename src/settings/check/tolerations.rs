//! Checks on the entries of `tolerations`.

use super::{Checked, MOST_ITEMS, ensure, if_set};
use crate::json::{Fault, Within, at_most};
use crate::kubernetes::syntax::{check_label_key, check_label_value};
use crate::kubernetes::{Effect, Toleration, TolerationOperator};
use crate::message::Quoted;
use crate::settings::loose::choose;
use crate::settings::tolerations::{EFFECTS, OPERATORS, TolerationList, Tolerations};

pub fn lists(lists: &Tolerations) -> Checked {
    if_set(&lists.add, toleration_list).within("add")?;
    if_set(&lists.allow, toleration_list).within("allow")?;
    if_set(&lists.deny, |list| toleration_list(list).and_then(|()| unambiguous(list))).within("deny")
}

fn toleration_list(list: &TolerationList) -> Checked {
    at_most(list.items.len(), MOST_ITEMS)?;
    let mut placed = list.items.iter().zip(&list.positions);
    placed.try_for_each(|(item, position)| toleration(item).within(format_args!("[{position}]")))
}

fn unambiguous(list: &TolerationList) -> Checked {
    let Some(index) = list.ambiguous else { return Ok(()) };
    let cause = format!(
        "key {} with no operator or value is ambiguous; add operator: Exists to deny any value, or a value",
        Quoted(&list.items[index].key)
    );
    Err(Fault::at(&format!("[{}]", list.positions[index]), &cause))
}

/// The API server's rules for a toleration.
pub fn toleration(toleration: &Toleration) -> Checked {
    let Toleration { key, operator, value, effect, seconds } = toleration;
    if let Effect::Unknown(name) = effect {
        choose(name, &EFFECTS).within("effect")?;
    }
    match operator {
        TolerationOperator::Unknown(name) => choose(name, &OPERATORS).map(drop).within("operator")?,
        TolerationOperator::Exists => {
            let cause = || format!("{} cannot go with operator: Exists; remove one of them", Quoted(value));
            ensure(value.is_empty(), cause).within("value")?;
        }
        TolerationOperator::Equal => {
            ensure(!key.is_empty(), || "a toleration with no key needs operator: Exists and no value".into())?;
            ensure(value != "*", || format!("\"*\" is not a value; write {} alone for any value", Quoted(key)))
                .and_then(|()| check_label_value(value))
                .within("value")?;
        }
    }
    if !key.is_empty() {
        check_label_key(key).within("key")?;
    }
    let needs_no_execute = |seconds: &i64| {
        ensure(*effect == Effect::NoExecute, || {
            format!("{seconds} needs effect: NoExecute; set that, or remove the seconds")
        })
    };
    if_set(seconds, needs_no_execute).within("tolerationSeconds")
}
