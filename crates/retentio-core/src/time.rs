//! A moment that remembers the offset in which it was said, so that "yesterday" means the speaker's yesterday.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{AnyOfBuilder, ObjectBuilder, Schema, Type};

use crate::{Code, Error};

const MICROS: i64 = 1_000_000;
pub const DAY_SECONDS: i64 = 86_400;
/// Years 1 to 9998, which leaves room for any offset.
const RANGE: std::ops::RangeInclusive<i64> = -62_135_510_400 * MICROS..=253_370_678_400 * MICROS;

/// A moment, to the microsecond, with its UTC offset. Two times are equal when they are the same moment.
///
/// It is read from RFC 3339, a plain date or Unix seconds. With no offset given, it is UTC.
#[derive(Clone, Copy, Default)]
pub struct Time {
    micros: i64,
    offset: i32,
}

impl Time {
    /// The present, by this machine's clock, in UTC.
    pub fn now() -> Self {
        Self::from_micros(Timestamp::now().as_microsecond())
    }

    /// Microseconds since 1970, held to the years 1 to 9998.
    pub fn from_micros(micros: i64) -> Self {
        Self { micros: micros.clamp(*RANGE.start(), *RANGE.end()), offset: 0 }
    }

    /// Microseconds since 1970.
    pub fn micros(self) -> i64 {
        self.micros
    }

    /// This moment moved by some seconds, in the same offset.
    #[must_use]
    pub fn plus_seconds(self, seconds: i64) -> Self {
        Self { offset: self.offset, ..Self::from_micros(self.micros.saturating_add(seconds.saturating_mul(MICROS))) }
    }

    /// Days from `earlier` to this moment; negative if it was in fact later.
    pub fn days_since(self, earlier: Self) -> f64 {
        (self.micros - earlier.micros) as f64 / (DAY_SECONDS * MICROS) as f64
    }

    /// The date and time on the speaker's wall.
    #[doc(hidden)]
    pub fn local(self) -> DateTime {
        self.utc_offset().to_datetime(self.timestamp())
    }

    /// The moment at which the speaker's wall shows `local`.
    #[doc(hidden)]
    #[must_use]
    pub fn at_local(self, local: DateTime) -> Self {
        let since_epoch = local.duration_since(civil::date(1970, 1, 1).at(0, 0, 0, 0)).as_micros() as i64;
        Self { offset: self.offset, ..Self::from_micros(since_epoch - i64::from(self.offset) * MICROS) }
    }

    /// The start of its day.
    #[doc(hidden)]
    pub fn at_midnight(self) -> Self {
        self.at_local(self.local().start_of_day())
    }

    fn utc_offset(self) -> Offset {
        Offset::from_seconds(self.offset).unwrap_or(Offset::UTC)
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.micros).unwrap_or(Timestamp::UNIX_EPOCH)
    }

    fn from_seconds(seconds: f64) -> Option<Self> {
        let micros = (seconds * MICROS as f64).round() as i64;
        (seconds.is_finite() && RANGE.contains(&micros)).then_some(Self { micros, offset: 0 })
    }

    fn from_written(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let offset = pieces.to_numeric_offset().map_or(0, Offset::seconds);
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(civil::Time::midnight()));
        let is_writable =
            offset % 60 == 0 && i64::from(offset.abs()) < DAY_SECONDS && (1..=9998).contains(&local.year());
        is_writable.then(|| Self { micros: 0, offset }.at_local(local))
    }
}

fn unreadable(text: impl fmt::Display) -> Error {
    let shown: String = text.to_string().chars().take(60).collect();
    let remedy = "give RFC 3339 (2026-03-10T09:30:00+01:00), a date (2026-03-10) or Unix seconds";
    Error::new(Code::InvalidInput, format!("{shown:?} is not a time; {remedy}"))
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let trimmed = text.trim();
        let time = trimmed.parse().map_or_else(|_| Self::from_written(trimmed), Self::from_seconds);
        time.ok_or_else(|| unreadable(text))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset {
            0 => write!(formatter, "{}", self.timestamp()),
            _ => write!(formatter, "{}", self.timestamp().display_with_offset(self.utc_offset())),
        }
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl PartialEq for Time {
    fn eq(&self, other: &Self) -> bool {
        self.micros == other.micros
    }
}

impl Eq for Time {}

impl Hash for Time {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.micros.hash(state);
    }
}

impl Ord for Time {
    fn cmp(&self, other: &Self) -> Ordering {
        self.micros.cmp(&other.micros)
    }
}

impl PartialOrd for Time {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TimeVisitor)
    }
}

struct TimeVisitor;

impl Visitor<'_> for TimeVisitor {
    type Value = Time;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a time as RFC 3339, a date or Unix seconds")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Time, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, seconds: f64) -> Result<Time, E> {
        Time::from_seconds(seconds).ok_or_else(|| E::custom(unreadable(seconds)))
    }

    fn visit_i64<E: de::Error>(self, seconds: i64) -> Result<Time, E> {
        self.visit_f64(seconds as f64)
    }

    fn visit_u64<E: de::Error>(self, seconds: u64) -> Result<Time, E> {
        self.visit_f64(seconds as f64)
    }
}

impl utoipa::PartialSchema for Time {
    fn schema() -> RefOr<Schema> {
        let of_type = |kind| ObjectBuilder::new().schema_type(kind);
        let description = "RFC 3339. Input also takes a plain date, or Unix seconds.";
        let either = AnyOfBuilder::new().item(of_type(Type::String)).item(of_type(Type::Number));
        Schema::AnyOf(either.description(Some(description)).build()).into()
    }
}

impl utoipa::ToSchema for Time {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling_and_keeps_the_offset() {
        for (input, written) in [
            ("2026-03-10T00:30+09:00", "2026-03-10T00:30:00+09:00"),
            ("2026-03-10", "2026-03-10T00:00:00Z"),
            ("2026-03-10 08:00:01.5", "2026-03-10T08:00:01.5Z"),
            ("1714585031.25", "2024-05-01T17:37:11.25Z"),
        ] {
            assert_eq!(input.parse::<Time>().unwrap().to_string(), written);
        }
    }

    #[test]
    fn refuses_what_is_no_time() {
        for input in ["", "soon", "2026-13-01", "NaN", "1714585031000", "9999-12-31T23:59:59-23:00"] {
            assert!(input.parse::<Time>().unwrap_err().detail.contains("RFC 3339"), "{input}");
        }
    }
}
