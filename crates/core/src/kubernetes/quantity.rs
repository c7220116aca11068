//! An amount of a resource, such as `500m` or `2Gi`.
//!
//! The crates for this go through a float or a decimal that panics when it overflows, and a tenant
//! picks the number.

use std::fmt::{self, Display};
use std::ops::Add;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};

use crate::message::Quoted;

const DECIMAL: [(&str, i32); 10] =
    [("", 0), ("n", -9), ("u", -6), ("m", -3), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// In thousandths, rounded up. A negative amount is zero, and one too large to hold is the largest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(u128);

impl Quantity {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1000);
    pub const UNLIMITED: Self = Self(u128::MAX);

    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.trim().trim_start_matches(['+', '-']);
        let (number, suffix) = unsigned.split_at(unsigned.find(char::is_alphabetic).unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let (factor, exponent) = match BINARY.iter().position(|name| *name == suffix) {
            Some(index) => (1 << (10 * (index + 1)), 0),
            None => match DECIMAL.iter().find(|(name, _)| *name == suffix) {
                Some(&(_, exponent)) => (1, exponent),
                None => (1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
            },
        };
        let mut digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(10)).peekable();
        digits.peek()?;
        let mantissa =
            digits.try_fold(0_u128, |sum, digit| Some(sum.saturating_mul(10).saturating_add(digit?.into())))?;
        let mantissa = mantissa.saturating_mul(factor);
        let shift = i64::from(exponent) + 3 - fraction.len() as i64;
        let scale = 10_u128.saturating_pow(shift.unsigned_abs().min(64) as u32);
        Some(Self(match mantissa {
            _ if text.trim().starts_with('-') => 0,
            u128::MAX => u128::MAX,
            _ if shift < 0 => mantissa.div_ceil(scale),
            _ => mantissa.saturating_mul(scale),
        }))
    }

    /// Whether the scheduler demands it. It counts in 64 bits, and reads a larger amount as none.
    pub fn is_demanded(self) -> bool {
        (1..=i64::MAX as u128).contains(&self.0)
    }

    /// How many of `each` fit in this.
    pub fn holds(self, each: Self) -> u64 {
        self.0.checked_div(each.0).and_then(|count| count.try_into().ok()).unwrap_or(u64::MAX)
    }

    pub fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }

    pub fn less(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// From a string or a number.
impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Amount;

        impl Visitor<'_> for Amount {
            type Value = Quantity;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a quantity")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Quantity, E> {
                Quantity::parse(text).ok_or_else(|| E::custom(format!("{} is not a quantity", Quoted(text))))
            }

            fn visit_u64<E: Error>(self, number: u64) -> Result<Quantity, E> {
                Ok(Quantity::ONE.times(number))
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Quantity, E> {
                self.visit_u64(number.try_into().unwrap_or(0))
            }

            fn visit_f64<E: Error>(self, number: f64) -> Result<Quantity, E> {
                self.visit_str(&serde_json::to_string(&number).map_err(E::custom)?)
            }

            fn visit_unit<E: Error>(self) -> Result<Quantity, E> {
                Ok(Quantity::ZERO)
            }
        }

        deserializer.deserialize_any(Amount)
    }
}

impl Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.is_multiple_of(1000) {
            return write!(f, "{}m", self.0);
        }
        let whole = self.0 / 1000;
        match (whole.trailing_zeros() as usize / 10).min(BINARY.len()) {
            power @ 1.. if whole > 0 => write!(f, "{}{}", whole >> (10 * power), BINARY[power - 1]),
            _ => write!(f, "{whole}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("+2", "2")]
    #[case(".1", "100m")]
    #[case("1500m", "1500m")]
    #[case("1n", "1m")]
    #[case("1e-3", "1m")]
    #[case("12E2", "1200")]
    #[case("1.5Gi", "1536Mi")]
    #[case("1G", "1000000000")]
    #[case("0e99", "0")]
    #[case("-1", "0")]
    fn reads(#[case] text: &str, #[case] shown: &str) {
        assert_eq!(Quantity::parse(text).unwrap().to_string(), shown);
    }

    #[rstest]
    fn refuses(#[values("", "Gi", "1gb", "1.2.3", "1e", "1 Gi", "1e4294967296")] text: &str) {
        assert_eq!(Quantity::parse(text), None);
    }

    #[rstest]
    fn knows_what_the_scheduler_would_not_demand(#[values("0", "1e19", "100E", "8Ei", "1e999999")] text: &str) {
        assert!(!Quantity::parse(text).unwrap().is_demanded());
    }
}
