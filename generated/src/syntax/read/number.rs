//! The exact value of a JSON number, however it is spelled.

/// `digits × 10^exponent` with no zeros at either end of `digits`, so equal numbers are equal.
#[derive(PartialEq)]
pub struct Decimal {
    negative: bool,
    digits: String,
    exponent: i128,
}

impl Decimal {
    pub fn new(number: &str) -> Self {
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let beyond_range = match exponent.starts_with('-') {
            true => i128::MIN,
            false => i128::MAX,
        };
        let exponent: i128 = exponent.parse().unwrap_or(beyond_range);
        let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [integer.trim_start_matches('-'), fraction].concat();
        let significant = all.trim_end_matches('0');
        let shift = (all.len() - significant.len()) as i128 - fraction.len() as i128;
        let digits = significant.trim_start_matches('0').to_owned();
        let zero = digits.is_empty();
        Self {
            negative: !zero && number.starts_with('-'),
            exponent: if zero {
                0
            } else {
                exponent.saturating_add(shift)
            },
            digits,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    fn to_integer(&self) -> Option<i128> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let scale = 10i128.checked_pow(self.exponent.try_into().ok()?)?;
        let size = self.digits.parse::<i128>().ok()?.checked_mul(scale)?;
        Some(if self.negative { -size } else { size })
    }
}

/// The value of a checked JSON number that is whole: `7`, `7.0` or `0.7e1`.
pub fn whole(number: &str) -> Option<i128> {
    match number.parse::<i64>() {
        Ok(small) => Some(small.into()),
        Err(_) => Decimal::new(number).to_integer(),
    }
}
