//! Runs of whole days, and the calendar arithmetic on them. `None` means that there is no such date.

use jiff::Span;
use jiff::civil::Date;

use super::Grain;

#[derive(Debug, Clone, Copy)]
pub struct Days {
    pub start: Date,
    /// Exclusive.
    pub end: Date,
    pub grain: Grain,
    pub relative: bool,
}

pub fn shift(date: Date, count: i32, unit: Grain) -> Option<Date> {
    let span = match unit {
        Grain::Day => Span::new().try_days(count),
        Grain::Week => Span::new().try_weeks(count),
        Grain::Month => Span::new().try_months(count),
        Grain::Season => Span::new().try_months(count * 3),
        Grain::Year => Span::new().try_years(count),
    };
    date.checked_add(span.ok()?).ok()
}

/// From Monday, which is 0.
pub fn weekday_of(date: Date) -> i32 {
    date.weekday().to_monday_zero_offset().into()
}

/// The nearest such weekday after `date`, or before it if `direction` is negative.
pub fn weekday_from(date: Date, weekday: i32, direction: i32) -> Option<Date> {
    let distance = (direction * (weekday - weekday_of(date)) - 1).rem_euclid(7) + 1;
    shift(date, direction * distance, Grain::Day)
}

impl Days {
    pub fn between(start: Date, end: Date, grain: Grain) -> Self {
        Self { start, end, grain, relative: false }
    }

    /// One `grain` long.
    pub fn starting(start: Date, grain: Grain) -> Option<Self> {
        Some(Self::between(start, shift(start, 1, grain)?, grain))
    }

    pub fn day(date: Date) -> Option<Self> {
        Self::starting(date, Grain::Day)
    }

    pub fn weekend(saturday: Date) -> Option<Self> {
        Some(Self::between(saturday, shift(saturday, 2, Grain::Day)?, Grain::Day))
    }

    /// The calendar week, month or year that holds `date`.
    pub fn holding(date: Date, grain: Grain) -> Option<Self> {
        let start = match grain {
            Grain::Day => date,
            Grain::Week => shift(date, -weekday_of(date), Grain::Day)?,
            Grain::Month | Grain::Season => date.first_of_month(),
            Grain::Year => date.first_of_year(),
        };
        Self::starting(start, grain)
    }

    /// What "so many units from `date`" means: one day for days and weeks, else the month or year.
    pub fn counted_from(date: Date, count: i32, unit: Grain) -> Option<Self> {
        let reached = shift(date, count, unit)?;
        let days = if unit == Grain::Week { Self::day(reached) } else { Self::holding(reached, unit) }?;
        Some(Self { grain: unit, ..days })
    }

    pub fn joined(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }

    /// Its early, middle or late part, for `third` of 0, 1 or 2.
    pub fn third(self, third: i32) -> Option<Self> {
        let length = (self.end.duration_since(self.start).as_hours() / 24) as i32;
        let edge = |third: i32| shift(self.start, length * third / 3, Grain::Day);
        if length < 3 { Some(self) } else { Some(Self { start: edge(third)?, end: edge(third + 1)?, ..self }) }
    }

    pub fn relative(self) -> Self {
        Self { relative: true, ..self }
    }
}
