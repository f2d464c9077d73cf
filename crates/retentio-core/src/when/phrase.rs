//! The grammar. Each rule reads from one token, looks a bounded way ahead, and returns the days and the next token.

use jiff::civil::Date;

use super::Grain;
use super::days::{Days, shift, weekday_from, weekday_of};
use super::word::{Tense, Token, Word};

const SATURDAY: i32 = 5;
/// With no tense to go by, a date this near in the future is not last year's.
const NEAR_DAYS: i32 = 45;

type Read = Option<(Days, usize)>;

pub struct Reader<'a> {
    pub tokens: &'a [Token],
    pub today: Date,
    pub tense: Tense,
}

/// "Three weeks" or "a few days".
struct Amount {
    least: i32,
    most: i32,
    unit: Grain,
}

impl Amount {
    fn counted_from(&self, date: Date, direction: i32) -> Option<Days> {
        let reach = |count| Days::counted_from(date, direction * count, self.unit);
        Some(reach(self.least)?.joined(reach(self.most)?))
    }
}

impl Reader<'_> {
    pub fn phrase(&self, at: usize) -> Read {
        if matches!(self.word(at), Word::Plain | Word::Stop | Word::To) {
            return None;
        }
        self.beside_a_day(at)
            .or_else(|| self.part(at))
            .or_else(|| self.date(at))
            .or_else(|| self.day_of_week(at))
            .or_else(|| self.relative(at))
            .or_else(|| self.period(at))
    }

    fn word(&self, at: usize) -> Word {
        self.tokens.get(at).map_or(Word::Stop, |token| token.word)
    }

    fn before(&self, at: usize) -> Word {
        self.word(at.wrapping_sub(1))
    }

    fn skip(&self, at: usize, word: Word) -> usize {
        at + usize::from(self.word(at) == word)
    }

    /// "The Friday before 3 May", "two days after tomorrow", "the week before last".
    fn beside_a_day(&self, at: usize) -> Read {
        let first = self.skip(self.skip(at, Word::The), Word::Last);
        let amount = self.amount(first);
        let link = amount.as_ref().map_or(first + 1, |&(_, next)| next);
        let direction = match self.word(link) {
            Word::Before => -1,
            Word::After => 1,
            _ => return None,
        };
        let (anchor, next) = match (self.date(link + 1), self.word(link + 1), self.word(first)) {
            (Some(date), ..) => date,
            (None, Word::DaysAhead(_), _) => self.relative(link + 1)?,
            (None, which, Word::Unit(unit)) if step(which) == Some(direction) && self.relative(link + 1).is_none() => {
                return Some((Days::holding(shift(self.today, 2 * direction, unit)?, unit)?.relative(), link + 2));
            }
            _ => return None,
        };
        let date = anchor.start;
        let days = match (amount, self.word(first)) {
            (Some((amount, _)), _) => amount.counted_from(date, direction)?,
            (None, Word::Weekday { number, .. }) => Days::day(weekday_from(date, number, direction)?)?,
            (None, Word::Weekend) => Days::weekend(weekday_from(date, SATURDAY, direction)?)?,
            (None, Word::Unit(unit)) if direction < 0 => Days::starting(shift(date, -1, unit)?, unit)?,
            (None, Word::Unit(unit)) => Days::starting(anchor.end, unit)?,
            _ => return None,
        };
        Some((Days { relative: anchor.relative, ..days }, next))
    }

    /// "Mid-August", "the end of last year", "the first week of May".
    fn part(&self, at: usize) -> Read {
        let whole = |at| self.relative(at).or_else(|| self.period(at));
        if let Word::Third(third) = self.word(at) {
            let (days, next) = whole(self.skip(at + 1, Word::Of))?;
            return Some((days.third(third)?, next));
        }
        let unit = self.word(at + 1);
        if !matches!(unit, Word::Unit(Grain::Week) | Word::Weekend) || self.word(at + 2) != Word::Of {
            return None;
        }
        let (whole, next) = whole(at + 3)?;
        let start = match self.word(at) {
            Word::Ordinal(place) => shift(whole.start, place - 1, Grain::Week)?,
            Word::Last => shift(whole.end, -1, Grain::Week)?,
            _ => return None,
        };
        let saturday = shift(start, (SATURDAY - weekday_of(start)).rem_euclid(7), Grain::Day)?;
        Some((if unit == Word::Weekend { Days::weekend(saturday) } else { Days::starting(start, Grain::Week) }?, next))
    }

    /// "2026-03-10", "Tuesday, 10th of March", "March 10, 2026", "10 to 12 March".
    fn date(&self, at: usize) -> Read {
        let at = at + usize::from(matches!(self.word(at), Word::Weekday { .. }));
        let (days, month_at, next) = match self.word(at) {
            Word::Date(date) => return Some((Days::day(date)?, at + 1)),
            Word::Dates(first, last) => return Some((Days::day(first)?.joined(Days::day(last)?), at + 1)),
            Word::Month { .. } => {
                let (days, next) = self.days_of_month(self.skip(at + 1, Word::The))?;
                (days, at, next)
            }
            _ => {
                let (days, next) = self.days_of_month(at)?;
                let month_at = self.skip(next, Word::Of);
                (days, month_at, month_at + 1)
            }
        };
        let Word::Month { number, .. } = self.word(month_at) else { return None };
        let in_year = |year| {
            let [first, last] = days.map(|day| Days::day(Date::new(year, number, day.try_into().ok()?).ok()?));
            Some(first?.joined(last?))
        };
        if let Some((year, next)) = self.year_after(next) {
            return Some((in_year(year)?, next));
        }
        // "Those 2 may differ"
        let is_verb = number == 5 && !self.tokens[month_at].capital && self.before(at) != Word::On;
        if is_verb { None } else { Some((self.likeliest(in_year)?, next)) }
    }

    /// "Friday of last week", "next week Friday".
    fn day_of_week(&self, at: usize) -> Read {
        let (weekday_at, week_at) = match self.word(at) {
            Word::Weekday { .. } => (at, self.skip(at + 1, Word::Of)),
            _ => (self.skip(at + 2, Word::On), at),
        };
        let Word::Weekday { number, sure: true } = self.word(weekday_at) else { return None };
        let weeks = step(self.word(week_at)).filter(|_| self.word(week_at + 1) == Word::Unit(Grain::Week))?;
        let date = shift(self.today, 7 * weeks + number - weekday_of(self.today), Grain::Day)?;
        Some((Days::day(date)?.relative(), (weekday_at + 1).max(week_at + 2)))
    }

    /// "10th", "10-12" or "10 to 12": the first day and the last, and the next token.
    fn days_of_month(&self, at: usize) -> Option<([i32; 2], usize)> {
        let day_at = |at| match self.word(at) {
            Word::Digits(day) | Word::Ordinal(day) => Some(day),
            _ => None,
        };
        if let Word::DaysOfMonth(first, last) = self.word(at) {
            return Some(([first, last], at + 1));
        }
        let first = day_at(at)?;
        // In "moved from 10 to 12 March" the two are an old date and a new one.
        let is_range = self.word(at + 1) == Word::To && self.before(at) != Word::From;
        match day_at(at + 2).filter(|&last| is_range && first < last && last <= 31) {
            Some(last) => Some(([first, last], at + 3)),
            None => Some(([first, first], at + 1)),
        }
    }

    /// "March 2026", "in March", "summer of 2024", "since 2019", "on Friday".
    fn period(&self, at: usize) -> Read {
        use Word::{After, Before, From, In, Of, On, Preposition, Since, Third, Until};
        let lead = if self.before(at) == Word::The { self.before(at - 1) } else { self.before(at) };
        let is_led = matches!(lead, In | Since | Until | From | Before | After | Of | Preposition | Third(_));
        let is_listed = lead == Word::And && matches!(self.before(at - 1), Word::Month { sure: true, .. });
        let (month, grain, sure) = match self.word(at) {
            Word::Year(year) if is_led && !matches!(self.word(at + 1), Word::Unit(_)) => {
                return Some((Days::starting(Date::new(year, 1, 1).ok()?, Grain::Year)?, at + 1));
            }
            Word::Weekday { number, sure } if sure || (lead == On && self.tokens[at].capital) => {
                let is_today = number == weekday_of(self.today);
                let direction = if self.tense == Tense::Future { 1 } else { -1 };
                let date = if is_today { self.today } else { weekday_from(self.today, number, direction)? };
                return Some((Days::day(date)?.relative(), at + 1));
            }
            Word::NearestWeekend => {
                let is_at_hand = self.tense == Tense::Future || weekday_of(self.today) >= SATURDAY;
                return Some((self.stepped(if is_at_hand { 0 } else { -1 }, Word::Weekend)?.relative(), at + 1));
            }
            Word::Month { number, sure } => (number, Grain::Month, sure || (is_led && lead != From) || is_listed),
            // "In the Spring Fair"
            Word::Season(_) if self.tokens.get(at + 1).is_some_and(|next| next.capital && next.span.len() > 1) => {
                return None;
            }
            Word::Season(month) => (month, Grain::Season, matches!(lead, In | Since | Until | Preposition | Third(_))),
            _ => return None,
        };
        let in_year = |year| Days::starting(Date::new(year, month, 1).ok()?, grain);
        match self.year_after(at + 1) {
            Some((year, next)) => Some((in_year(year)?, next)),
            None if sure => Some((self.likeliest(in_year)?, at + 1)),
            None => None,
        }
    }

    /// The "2024", "of 2024" or "last year" that ends a date.
    fn year_after(&self, at: usize) -> Option<(i16, usize)> {
        let at = self.skip(self.skip(at, Word::Of), Word::In);
        match (self.word(at), self.word(at + 1)) {
            (Word::Year(year), _) => Some((year, at + 1)),
            (which, Word::Unit(Grain::Year)) => Some((self.today.year() + step(which)? as i16, at + 2)),
            _ => None,
        }
    }

    /// The occurrence that a speaker means by a date with no year.
    fn likeliest(&self, in_year: impl Fn(i16) -> Option<Days>) -> Option<Days> {
        let mut near = self.occurrences(&in_year);
        let horizon = match self.tense {
            Tense::Future => return near.find(|days| days.end > self.today),
            Tense::Past => self.today,
            Tense::Unknown => shift(self.today, NEAR_DAYS, Grain::Day)?,
        };
        near.rfind(|days| days.start <= horizon)
    }

    fn occurrences(&self, in_year: impl Fn(i16) -> Option<Days>) -> impl DoubleEndedIterator<Item = Days> {
        (self.today.year() - 2..=self.today.year() + 1).filter_map(in_year)
    }

    /// "Yesterday", "three weeks ago", "in two days", "last Tuesday".
    fn relative(&self, at: usize) -> Read {
        let (days, next) = match (self.word(at), self.word(at + 1), self.word(at + 2)) {
            (Word::DaysAhead(count), ..) => (Days::counted_from(self.today, count, Grain::Day)?, at + 1),
            (Word::The, Word::Other, Word::Unit(Grain::Day) | Word::Night) => {
                (Amount { least: 1, most: 5, unit: Grain::Day }.counted_from(self.today, -1)?, at + 3)
            }
            (Word::This, Word::Past, unit) => (self.stepped(-1, unit)?, at + 3),
            (Word::This, Word::Next, unit) => (self.stepped(1, unit)?, at + 3),
            (Word::Last | Word::Past | Word::This | Word::Next, ..) => self.last_or_next(at)?,
            _ => self.counted(at)?,
        };
        Some((days.relative(), next))
    }

    fn counted(&self, at: usize) -> Read {
        let (amount, next) = self.amount(at)?;
        let (direction, next) = match (self.word(next), self.word(next + 1)) {
            (Word::Ago, _) => (-1, next + 1),
            (Word::From, Word::Now) => (1, next + 2),
            (Word::Hence, _) => (1, next + 1),
            // "I read it in two days" names no date.
            _ if self.before(at) == Word::In && self.tense == Tense::Future => (1, next),
            _ => return None,
        };
        Some((amount.counted_from(self.today, direction)?, next))
    }

    fn last_or_next(&self, at: usize) -> Read {
        let direction = step(self.word(at))?;
        let is_rolling = direction != 0 && (self.word(at) == Word::Past || self.before(at) == Word::The);
        let (amount, next) = match (self.amount(at + 1), self.word(at + 1)) {
            (Some(amount), _) if direction != 0 => amount,
            // "The next day" and "the last week of term" count from something else.
            (_, Word::Unit(Grain::Day)) => return None,
            _ if is_rolling && self.word(at + 2) == Word::Of => return None,
            (_, Word::Unit(unit)) if is_rolling => (Amount { least: 1, most: 1, unit }, at + 2),
            (_, Word::Month { number: 5, .. }) if direction == 0 && !self.tokens[at + 1].capital => return None,
            (_, word) => return Some((self.stepped(direction, word)?, at + 2)),
        };
        let far = Days::day(shift(self.today, direction * amount.most, amount.unit)?)?;
        Some((Days { grain: amount.unit, ..far.joined(Days::day(self.today)?) }, next))
    }

    /// The last, this or the next of something, for a `direction` of -1, 0 or 1.
    fn stepped(&self, direction: i32, word: Word) -> Option<Days> {
        let this_week = |weekday| shift(self.today, weekday - weekday_of(self.today), Grain::Day);
        let (month, grain) = match word {
            Word::Unit(unit) => return Days::holding(shift(self.today, direction, unit)?, unit),
            Word::Night | Word::PartOfDay if direction <= 0 => {
                return Days::counted_from(self.today, direction, Grain::Day);
            }
            Word::Weekend => return Days::weekend(shift(this_week(SATURDAY)?, direction, Grain::Week)?),
            Word::Weekday { number, .. } if direction == 0 => return Days::day(this_week(number)?),
            Word::Weekday { number, .. } => return Days::day(weekday_from(self.today, number, direction)?),
            Word::Month { number, .. } => (number, Grain::Month),
            Word::Season(month) => (month, Grain::Season),
            _ => return None,
        };
        let mut near = self.occurrences(|year| Days::starting(Date::new(year, month, 1).ok()?, grain));
        match direction {
            -1 => near.rfind(|days| days.end <= self.today),
            1 => near.find(|days| days.start > self.today),
            _ => near.find(|days| days.end > self.today.first_of_year()).and_then(|days| self.this_one(days)),
        }
    }

    /// "This winter", said in the autumn, is the coming one and not January's.
    fn this_one(&self, first_of_year: Days) -> Option<Days> {
        let is_long_gone = shift(first_of_year.end, 6, Grain::Month)? <= self.today && self.tense != Tense::Past;
        if !is_long_gone {
            return Some(first_of_year);
        }
        Days::starting(shift(first_of_year.start, 1, Grain::Year)?, first_of_year.grain)
    }

    fn amount(&self, at: usize) -> Option<(Amount, usize)> {
        let first = self.skip(at, Word::A);
        let (least, most, unit_at) = match (self.word(first), self.word(first + 1)) {
            (Word::Spelled(tens @ 20..), Word::Spelled(ones @ ..10)) => (tens + ones, tens + ones, first + 2),
            (Word::Digits(count) | Word::Spelled(count), _) => (count, count, first + 1),
            (Word::Couple, _) => (2, 2, self.skip(first + 1, Word::Of)),
            (Word::Few, _) => (2, 5, first + 1),
            _ if first > at => (1, 1, first),
            _ => return None,
        };
        let unit = match self.word(unit_at) {
            Word::Unit(unit) => unit,
            Word::Weekend => Grain::Week,
            _ => return None,
        };
        Some((Amount { least, most, unit }, unit_at + 1))
    }
}

fn step(word: Word) -> Option<i32> {
    match word {
        Word::Last | Word::Past => Some(-1),
        Word::This => Some(0),
        Word::Next => Some(1),
        _ => None,
    }
}
