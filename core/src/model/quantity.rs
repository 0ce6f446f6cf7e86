//! Kubernetes quantities, such as `500m` and `2Gi`.

use super::Json;

const NANOS_IN_ONE: i128 = 1_000_000_000;
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An amount, however it was spelled: `0.5` equals `500m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity {
    nanos: i128,
}

impl Quantity {
    /// Reads a string or a number. `None` if it is no quantity, or is negative or absurdly large.
    pub fn parse(value: &Json) -> Option<Self> {
        let text = if let Json::Number(number) = value { &number.to_string() } else { value.as_str()? };
        let (number, factor, exponent) = split(text.trim_prefix('+'))?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let (digits, exponent) = (digits.checked_mul(factor)?, 9 + exponent - fraction.len() as i64);
        let scale = 10_i128.checked_pow(exponent.unsigned_abs().try_into().ok()?)?;
        // The server rounds up to whole billionths.
        let nanos = if exponent < 0 { digits.checked_add(scale - 1)? / scale } else { digits.checked_mul(scale)? };
        Some(Self { nanos })
    }

    /// The float nearest to a quantity of any sign or size.
    pub(crate) fn approximate(text: &str) -> Option<f64> {
        let unsigned = text.trim_prefix(['+', '-']);
        let (number, factor, exponent) = split(unsigned)?;
        let size = format!("{number}e{exponent}").parse::<f64>().ok()? * factor as f64;
        Some(if text.starts_with('-') { -size } else { size })
    }

    /// The shortest spelling in whole numbers: with a suffix like `Mi` if `binary` and one fits, or else like `M`.
    pub fn spelled(self, binary: bool) -> String {
        let (mut amount, base, suffixes) = match self.nanos {
            0 => return "0".into(),
            nanos if binary && nanos % NANOS_IN_ONE == 0 && nanos >= 1024 * NANOS_IN_ONE => {
                (nanos / NANOS_IN_ONE, 1024, &BINARY[..])
            }
            nanos => (nanos, 1000, &DECIMAL[..]),
        };
        let mut at = 0;
        while amount % base == 0 && at + 1 < suffixes.len() {
            (amount, at) = (amount / base, at + 1);
        }
        format!("{amount}{}", suffixes[at])
    }
}

/// The number that a quantity starts with, and the factor and power of ten that its suffix stands for.
fn split(text: &str) -> Option<(&str, i128, i64)> {
    let (number, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
    Some(match (position(&DECIMAL), position(&BINARY)) {
        (Some(at), _) => (number, 1, 3 * at as i64 - 9),
        (_, Some(at)) => (number, 1 << (10 * at), 0),
        _ => (number, 1, suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into()),
    })
}
