//! Checks on the entries of `tolerations`.

use super::{Checked, if_set};
use crate::fault::at_most;
use crate::message::Quoted;
use crate::settings::tolerations::{MOST_TOLERATIONS, TolerationList, Tolerations, check_toleration};
use crate::{Fault, Within};

pub fn lists(lists: &Tolerations) -> Checked {
    if_set(&lists.add, toleration_list).within("add")?;
    if_set(&lists.allow, toleration_list).within("allow")?;
    if_set(&lists.deny, |list| toleration_list(list).and_then(|()| unambiguous(list))).within("deny")
}

pub fn toleration_list(list: &TolerationList) -> Checked {
    at_most(list.items.len(), MOST_TOLERATIONS)?;
    let mut placed = list.items.iter().zip(&list.positions);
    placed.try_for_each(|(item, position)| check_toleration(item).within(format_args!("[{position}]")))
}

fn unambiguous(list: &TolerationList) -> Checked {
    let Some(index) = list.ambiguous else { return Ok(()) };
    let cause = format!(
        "key {} with no operator or value is ambiguous; add operator: Exists to deny any value, or a value",
        Quoted(&list.items[index].key)
    );
    Err(Fault::at(&format!("[{}]", list.positions[index]), cause))
}
