//! Dates as people and spreadsheets write them. With no zone, they are UTC. The order of day and month is never guessed:
//! it comes from the caller, or from another date in the same file.

use jiff::civil::Date;
use retentio::{Code, Error, Result, Time};
use serde_json::Value;

use crate::DateOrder;
use crate::text::excerpt;

/// How each month's name begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän", "ene", "gen"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz", "maa", "mrt"],
    &["apr", "avr", "abr"],
    &["may", "mai", "mag", "mei"],
    &["jun", "juin", "giu"],
    &["jul", "juil", "lug"],
    &["aug", "aoû", "ago"],
    &["sep", "set"],
    &["oct", "okt", "ott", "out"],
    &["nov"],
    &["dec", "dez", "déc", "dic"],
];
const FILLERS: [&str; 16] =
    ["mon", "tue", "wed", "thu", "fri", "sat", "sun", "st", "nd", "rd", "th", "at", "of", "de", "um", "t"];
const LONGEST: usize = 64;
/// Past the year 5000 as seconds, and 1973 as milliseconds.
const LEAST_MILLISECONDS: f64 = 1e11;

/// What a written date can mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Plain(Time),
    /// It is a date in this order alone.
    Shows(DateOrder, Time),
    Either {
        day_first: Time,
        month_first: Time,
    },
}

impl Reading {
    pub fn of(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| text.len() <= LONGEST)?;
        match text.parse::<f64>() {
            Ok(_) => None,
            Err(_) => text.parse().ok().map(Self::Plain).or_else(|| spelled(&text.to_lowercase())),
        }
    }

    pub fn resolve(self, text: &str, order: Option<DateOrder>) -> Result<Time> {
        match (self, order) {
            (Self::Plain(time) | Self::Shows(_, time), _)
            | (Self::Either { day_first: time, .. }, Some(DateOrder::Dmy))
            | (Self::Either { month_first: time, .. }, Some(DateOrder::Mdy)) => Ok(time),
            (Self::Either { .. }, None) => {
                let remedy = "pass `--date-order dmy` or `--date-order mdy`";
                Err(Error::new(
                    Code::InvalidInput,
                    format!("day and month are ambiguous in {}; {remedy}", excerpt(text)),
                ))
            }
        }
    }
}

/// What the dates of a file show of the order of day and month.
#[derive(Debug, Clone, Default)]
pub(crate) struct Evidence {
    day_first: bool,
    month_first: bool,
    /// The first that could be read either way, and where it is.
    ambiguous: Option<(Reading, String, String)>,
}

impl Evidence {
    /// Takes a text into account, and says whether it is a date.
    pub fn note(&mut self, text: &str) -> bool {
        let Some(reading) = Reading::of(text) else { return false };
        match reading {
            Reading::Plain(_) => {}
            Reading::Shows(DateOrder::Dmy, _) => self.day_first = true,
            Reading::Shows(DateOrder::Mdy, _) => self.month_first = true,
            Reading::Either { .. } => {
                _ = self.ambiguous.get_or_insert_with(|| (reading, text.to_owned(), "its times".to_owned()))
            }
        }
        true
    }

    pub fn and(self, other: &Self, column: &str) -> Self {
        let ambiguous =
            other.ambiguous.clone().map(|(reading, text, _)| (reading, text, format!("column {}", excerpt(column))));
        Self {
            day_first: self.day_first || other.day_first,
            month_first: self.month_first || other.month_first,
            ambiguous: self.ambiguous.or(ambiguous),
        }
    }

    /// The order in which to read them all. It is an error if one is needed, and neither given nor shown.
    pub fn order(&self, given: Option<DateOrder>) -> Result<Option<DateOrder>> {
        let shown = (self.day_first != self.month_first).then_some(if self.day_first {
            DateOrder::Dmy
        } else {
            DateOrder::Mdy
        });
        let order = given.or(shown);
        let Some((reading, text, place)) = &self.ambiguous else { return Ok(order) };
        reading.resolve(text, order).map(|_| order).map_err(|error| error.within(place))
    }
}

/// Reads what is known to be a time, so that a number counts too: 20260310, or Unix seconds or milliseconds.
pub(crate) fn read(text: &str, order: Option<DateOrder>) -> Result<Time> {
    let text = text.trim();
    let compact = Date::strptime("%Y%m%d", text).ok().filter(|date| text.len() == 8 && date.year() >= 1900);
    match (compact, text.parse::<f64>(), Reading::of(text)) {
        (Some(date), ..) => date.to_string().parse(),
        (_, Ok(number), _) if number >= LEAST_MILLISECONDS => (number / 1e3).to_string().parse(),
        (.., Some(reading)) => reading.resolve(text, order),
        _ => text.parse(),
    }
}

/// The first of these fields that is given, as a time.
pub(crate) fn field(record: &Value, keys: &[&str], order: Option<DateOrder>) -> Result<Option<Time>> {
    let given = keys.iter().map(|&key| (key, &record[key])).find(|(_, value)| !value.is_null() && *value != "");
    let Some((key, value)) = given else { return Ok(None) };
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    read(&text, order).map(Some).map_err(|error| error.within(key))
}

fn spelled(text: &str) -> Option<Reading> {
    let (day, clock) = split_clock(text)?;
    let at = |year: &str, month: &str, day: &str| -> Option<Time> {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            (2, year @ 0..69) => 2000 + year,
            (2, year) => 1900 + year,
            _ => return None,
        };
        format!("{}T{clock}", Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()?).parse().ok()
    };
    let numbers: Vec<&str> = day.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let is_filler = |word: &str| FILLERS.contains(&word) || word.ends_with("day") || "年月日".contains(word);
    let words: Vec<&str> = day.split(|c: char| !c.is_alphabetic()).filter(|word| !is_filler(word)).collect();
    if day.contains(|c: char| !c.is_alphanumeric() && !c.is_whitespace() && !"/.-,".contains(c)) {
        return None;
    }
    match (words.as_slice(), numbers.as_slice()) {
        ([name], &[first, second]) => {
            let month = MONTHS.iter().position(|starts| starts.iter().any(|start| name.starts_with(start)))? + 1;
            let (year, day) = if first.len() == 4 { (first, second) } else { (second, first) };
            at(year, &month.to_string(), day).map(Reading::Plain)
        }
        ([], &[year, month, day]) if year.len() == 4 => at(year, month, day).map(Reading::Plain),
        // A version, such as 1.2.10.
        ([], &[first, second, year]) if day.contains('.') && first.len() + second.len() + year.len() < 6 => None,
        ([], &[first, second, year]) => match (at(year, second, first), at(year, first, second)) {
            // Nowhere is the month written first with dots.
            (Some(time), other) if day.contains('.') || other == Some(time) => Some(Reading::Plain(time)),
            (Some(day_first), Some(month_first)) => Some(Reading::Either { day_first, month_first }),
            (Some(time), None) => Some(Reading::Shows(DateOrder::Dmy, time)),
            (None, time) => time.map(|time| Reading::Shows(DateOrder::Mdy, time)),
        },
        _ => None,
    }
}

/// The text before the time of day, and that time with its zone as RFC 3339 writes them.
fn split_clock(text: &str) -> Option<(&str, String)> {
    let Some((before, after)) = text.split_once(':') else { return Some((text, "00:00".to_owned())) };
    let day = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let hour: u8 = before[day.len()..].parse().ok()?;
    let (minutes, rest) = after.split_at(after.find(|c: char| !"0123456789:.".contains(c)).unwrap_or(after.len()));
    let rest: String = rest.chars().filter(|&c| !c.is_whitespace() && c != '.').collect();
    let (hour, zone) = match (rest.strip_prefix("am"), rest.strip_prefix("pm")) {
        (Some(zone), _) => (hour % 12, zone),
        (_, Some(zone)) => (hour % 12 + 12, zone),
        _ => (hour, rest.as_str()),
    };
    let zone = ["utc", "gmt", "uhr"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    Some((day, format!("{hour:02}:{minutes}{zone}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling() {
        for text in ["2026/3/14", "14.03.2026", "3/14/26", "14-Mar-26", "March 14th, 2026", "14. März 2026", "20260314"]
        {
            assert_eq!(read(text, None).unwrap().to_string(), "2026-03-14T00:00:00Z", "{text}");
        }
        for text in ["3/14/2026 3:05 PM", "Sat, 14 Mar 2026 15:05:00 GMT", "14/03/2026 16:05 +0100", "1773500700000"] {
            assert_eq!(read(text, None).unwrap(), "2026-03-14T15:05:00Z".parse().unwrap(), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_names_the_flag() {
        assert!(read("01/02/2026", None).unwrap_err().detail.contains("--date-order"));
        assert_eq!(read("01/02/2026", Some(DateOrder::Dmy)).unwrap(), "2026-02-01".parse().unwrap());
    }

    #[test]
    fn other_values_are_no_dates() {
        for text in ["659-980-2015", "1042", "Suite 12, floor 14", "+1 12 10", "31/31/2026"] {
            assert_eq!(Reading::of(text), None, "{text}");
        }
    }
}
