//! The values that one node label may still take, under some requirements.

use std::collections::BTreeSet;

use super::{Operator, Requirement};

#[derive(Clone)]
pub struct LabelValues<'a> {
    may_be_absent: bool,
    /// Unset until a requirement lists the values.
    only: Option<BTreeSet<&'a str>>,
    except: BTreeSet<&'a str>,
    /// The lowest and highest number, once the value must be one.
    range: Option<(i128, i128)>,
}

/// A label value cannot start with a minus sign.
const ANY_NUMBER: (i128, i128) = (0, i64::MAX as i128);

impl<'a> LabelValues<'a> {
    pub fn any() -> Self {
        Self { may_be_absent: true, only: None, except: BTreeSet::new(), range: None }
    }

    pub fn exactly(value: &'a str) -> Self {
        Self { may_be_absent: false, only: Some([value].into()), ..Self::any() }
    }

    /// An unknown operator narrows nothing, so it can never be why a limit looks met.
    pub fn narrowed(mut self, requirement: &'a Requirement) -> Self {
        let values = requirement.values.iter().map(String::as_str);
        let (lowest, highest) = self.range.unwrap_or(ANY_NUMBER);
        match requirement.operator {
            Operator::In => {
                let kept = values.filter(|value| self.only.as_ref().is_none_or(|only| only.contains(value)));
                self.only = Some(kept.collect());
            }
            Operator::NotIn => self.except.extend(values),
            Operator::DoesNotExist => self.only = Some(BTreeSet::new()),
            Operator::Gt(bound) => self.range = Some((lowest.max(i128::from(bound) + 1), highest)),
            Operator::Lt(bound) => self.range = Some((lowest, highest.min(i128::from(bound) - 1))),
            Operator::Exists => {}
            Operator::Unknown => return self,
        }
        self.may_be_absent &= requirement.holds(None);
        self
    }

    pub fn is_empty(&self) -> bool {
        !self.may_be_absent && !self.may_be_present()
    }

    pub fn may_be_absent(&self) -> bool {
        self.may_be_absent
    }

    /// The values that are left, once some requirement has listed them.
    pub fn listed(&self) -> Option<Vec<&'a str>> {
        Some(self.only.as_ref()?.iter().copied().filter(|value| self.permits(value)).collect())
    }

    /// Whether every remaining possibility meets the requirement.
    pub fn implies(&self, requirement: &Requirement) -> bool {
        if self.may_be_absent && !requirement.holds(None) {
            return false;
        }
        if let Some(only) = &self.only {
            return only.iter().all(|value| !self.permits(value) || requirement.holds(Some(value)));
        }
        !self.may_be_present()
            || match requirement.operator {
                Operator::Exists => true,
                Operator::NotIn => !requirement.values.iter().any(|value| self.permits(value)),
                Operator::Gt(bound) => self.range.is_some_and(|(lowest, _)| lowest > bound.into()),
                Operator::Lt(bound) => self.range.is_some_and(|(_, highest)| highest < bound.into()),
                Operator::In | Operator::DoesNotExist | Operator::Unknown => false,
            }
    }

    fn may_be_present(&self) -> bool {
        match &self.only {
            Some(only) => only.iter().any(|value| self.permits(value)),
            // Exceptions cannot use up a range, because 5 can also be written 05.
            None => self.range.is_none_or(|(lowest, highest)| lowest <= highest),
        }
    }

    fn permits(&self, value: &str) -> bool {
        !self.except.contains(value)
            && self.range.is_none_or(|(lowest, highest)| {
                value.parse::<i64>().is_ok_and(|number| (lowest..=highest).contains(&i128::from(number)))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks every pair of requirements, and a third that they may imply, by trying each label.
    #[test]
    fn agrees_with_trying_every_label() {
        let given: [(&str, &[&str]); 13] = [
            ("In", &["a"]),
            ("In", &["a", "3"]),
            ("In", &["5"]),
            ("NotIn", &["a"]),
            ("NotIn", &["3", "5"]),
            ("NotIn", &["a", "3"]),
            ("Exists", &[]),
            ("DoesNotExist", &[]),
            ("Gt", &["2"]),
            ("Gt", &["4"]),
            ("Lt", &["4"]),
            ("Lt", &["0"]),
            ("Lt", &["6"]),
        ];
        let all = given.map(|(operator, values)| {
            Requirement::new("k".into(), operator, values.iter().map(ToString::to_string).collect())
        });
        let labels = ["a", "b", "0", "2", "3", "03", "4", "5", "05", "6", "99"].map(Some);
        for (first, second) in all.iter().flat_map(|first| all.iter().map(move |second| (first, second))) {
            let values = LabelValues::any().narrowed(first).narrowed(second);
            let left: Vec<_> =
                labels.into_iter().chain([None]).filter(|label| first.holds(*label) && second.holds(*label)).collect();
            assert_eq!(values.is_empty(), left.is_empty(), "{first}, {second}");
            for third in &all {
                let expected = left.iter().all(|label| third.holds(*label));
                assert_eq!(values.implies(third), expected, "{first}, {second} => {third}");
            }
        }
    }
}
