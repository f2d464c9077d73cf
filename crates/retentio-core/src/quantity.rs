//! An amount with its currency or unit, as people write it. Units are never converted, so they cannot be mixed.

use std::fmt;

/// Each currency as it is written in a total, and then its other names.
const CURRENCIES: [&[&str]; 9] = [
    &["$", "us$", "usd", "dollar", "dollars", "buck", "bucks"],
    &["€", "eur", "euro", "euros"],
    &["£", "gbp", "pound", "pounds", "quid"],
    &["¥", "jpy", "yen"],
    &["₹", "inr", "rs", "rupee", "rupees"],
    &["CAD", "c$", "ca$", "cad", "canadian"],
    &["AUD", "a$", "au$", "aud", "australian"],
    &["NZD", "nz$", "nzd"],
    &["CHF", "chf", "franc", "francs"],
];
const UNITS: [&[&str]; 11] = [
    &["steps"],
    &["pages"],
    &["laps", "lengths"],
    &["litres", "l", "liter", "liters"],
    &["push-ups", "push", "pushups"],
    &["km", "k", "kms", "kilometre", "kilometres", "kilometer", "kilometers"],
    &["miles", "mi"],
    &["minutes", "min", "mins"],
    &["hours", "h", "hr", "hrs"],
    &["calories", "cal", "cals", "kcal"],
    &["kg", "kilo", "kilos"],
];
const MOST_LEADING_WORDS: usize = 4;
const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
                             fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

#[derive(Debug, Clone, PartialEq)]
pub struct Quantity {
    pub amount: f64,
    /// Empty for money whose currency was not said.
    pub unit: String,
    pub is_money: bool,
}

impl Quantity {
    /// "$1,200", "12,50 €", "forty quid", "2k USD"
    pub fn of_money(text: &str) -> Option<Self> {
        let (before, mut amount, mut after) = split_at_number(text)?;
        if after.first().is_some_and(|word| word == "k" || word == "grand") {
            (amount, after) = (amount * 1e3, after.split_off(1));
        }
        let known = |word: &String| CURRENCIES.iter().find(|names| names.contains(&word.as_str())).map(|it| it[0]);
        // In "$40 CAD" the later is the more exact.
        let unit = after.first().and_then(known).or_else(|| before.last().and_then(known)).map(str::to_owned);
        let other = || after.first().or(before.last().filter(|word| word.chars().count() <= 3)).cloned();
        Some(Self { amount, unit: unit.or_else(other).unwrap_or_default(), is_money: true })
    }

    /// "walked 8,200 steps", "5 km (run)". Unless `is_logged`, the unit must be a known one: "2 friends came" has none.
    pub fn of_measure(text: &str, is_logged: bool) -> Option<Self> {
        let (before, mut amount, mut after) = split_at_number(text)?;
        if after.len() > 1 && after[0] == "k" && !text.contains("k (") {
            (amount, after) = (amount * 1e3, after.split_off(1));
        }
        let word = after
            .first()
            .filter(|_| before.len() <= MOST_LEADING_WORDS && after.get(1).is_none_or(|it| it != "ago"))?;
        let plural = if word.ends_with('s') || word.len() <= 2 { word.clone() } else { format!("{word}s") };
        let known = UNITS.iter().find(|names| names.contains(&word.as_str()) || names[0] == plural);
        let unit = known.map(|names| names[0].to_owned()).or(is_logged.then_some(plural))?;
        Some(Self { amount, unit, is_money: false })
    }
}

/// The words before the first number, its value, and the words after it, in lower case.
fn split_at_number(text: &str) -> Option<(Vec<String>, f64, Vec<String>)> {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|it: char| it.is_whitespace() || "()-~.,/".contains(it));
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let Some(start) = text.find(|it: char| it.is_ascii_digit()) else { return split_at_number_words(words(text)) };
    let end = text[start..].find(|it: char| !it.is_ascii_digit() && it != '.' && it != ',').map(|at| start + at);
    let digits = text[start..end.unwrap_or(text.len())].trim_end_matches(['.', ',']);
    // The last mark is a decimal one, unless three digits follow a comma or a repeated mark.
    let decimal = digits.rfind(['.', ',']).filter(|&at| {
        let is_lone_point = &digits[at..=at] == "." && digits.matches('.').count() == 1;
        digits.len() - at != 4 || is_lone_point
    });
    let (whole, fraction) = decimal.map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
    let amount: f64 = format!("{}.{fraction}0", whole.replace(['.', ','], "")).parse().ok()?;
    amount.is_finite().then(|| (words(&text[..start]), amount, words(&text[start + digits.len()..])))
}

fn split_at_number_words(mut words: Vec<String>) -> Option<(Vec<String>, f64, Vec<String>)> {
    let add = |sum: f64, word: &str| match word {
        "hundred" => Some(sum.max(1.0) * 100.0),
        "thousand" => Some(sum.max(1.0) * 1000.0),
        _ => {
            let tens = TENS.split(' ').position(|it| it == word).map(|at| 20 + 10 * at);
            Some(sum + SMALL_NUMBERS.split(' ').position(|it| it == word).or(tens)? as f64)
        }
    };
    let mut after = words.split_off(words.iter().position(|word| add(0.0, word).is_some())?);
    after.retain(|word| word != "and");
    let mut amount = 0.0;
    while let Some(sum) = after.first().and_then(|word| add(amount, word)) {
        (amount, after) = (sum, after.split_off(1));
    }
    Some((words, amount, after))
}

/// "$1,671.49", "40.00 CHF", "12.5 km"
impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut number = format!("{:.2}", self.amount);
        for at in (1..number.len().saturating_sub(3)).rev().skip(2).step_by(3) {
            number.insert(at, ',');
        }
        match self.unit.as_str() {
            unit if !self.is_money => {
                write!(formatter, "{} {unit}", number.trim_end_matches('0').trim_end_matches('.'))
            }
            "" => write!(formatter, "{number}, in no stated currency"),
            unit if unit.contains(char::is_alphabetic) => write!(formatter, "{number} {unit}"),
            sign => write!(formatter, "{sign}{number}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_reads_as_it_is_written() {
        for (written, read) in [
            ("$1,671.49", "$1,671.49"),
            ("12,50 €", "€12.50"),
            ("1.234.567,5 EUR", "€1,234,567.50"),
            ("forty-five quid", "£45.00"),
            ("about $2k", "$2,000.00"),
            ("$40 CAD", "40.00 CAD"),
            ("300 kronor", "300.00 kronor"),
            ("18", "18.00, in no stated currency"),
        ] {
            assert_eq!(Quantity::of_money(written).unwrap().to_string(), read);
        }
        assert_eq!(Quantity::of_money("a lot"), None);
    }

    #[test]
    fn spellings_of_one_unit_agree() {
        let read = |text| Quantity::of_measure(text, false).map(|quantity| quantity.to_string());
        assert_eq!(read("walked 8,200 steps").unwrap(), "8,200 steps");
        assert_eq!(read("10k steps").unwrap(), "10,000 steps");
        assert_eq!(read("5k (run)"), read("5 kilometres"));
        assert_eq!(read("1 mile").unwrap(), "1 miles");
        assert_eq!(read("we met at 5 pm"), None);
    }
}
