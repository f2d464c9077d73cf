//! Where other languages put their words of time otherwise than English does.

use crate::language::is_unspaced;
use crate::when::Grain;
use crate::when::word::{Token, Word};

pub fn as_in_english(text: &str, tokens: Vec<Token>) -> Vec<Token> {
    let dates = rewritten(tokens, |rest| numbered_date(text, rest));
    let steps = rewritten(dates, step_or_distance);
    rewritten(steps, |rest| larger_part_first(text, rest).or_else(|| part_of_this(rest)))
}

/// A rule says how many of the tokens it takes, and what stands for them.
type Rewrite = Option<(usize, Vec<Token>)>;

fn rewritten(tokens: Vec<Token>, rule: impl Fn(&[Token]) -> Rewrite) -> Vec<Token> {
    let (mut result, mut rest) = (Vec::with_capacity(tokens.len()), tokens.as_slice());
    while let Some(first) = rest.first() {
        let (taken, given) = rule(rest).unwrap_or_else(|| (1, vec![first.clone()]));
        result.extend(given);
        rest = &rest[taken..];
    }
    result
}

fn words<const N: usize>(tokens: &[Token]) -> [Word; N] {
    std::array::from_fn(|at| tokens.get(at).map_or(Word::Stop, |token| token.word))
}

/// One token in the place of several.
fn joined(word: Word, tokens: &[Token]) -> Token {
    Token { word, span: tokens[0].span.start..tokens[tokens.len() - 1].span.end, capital: true }
}

/// "3. Mai", "в 2019 году", and 5月3日.
fn numbered_date(text: &str, tokens: &[Token]) -> Rewrite {
    let written = |at: usize| &text[tokens[at].span.clone()];
    match words(tokens) {
        [Word::Digits(day), Word::Stop, Word::Month { .. }] if written(1) == "." => {
            Some((2, vec![joined(Word::Ordinal(day), &tokens[..2])]))
        }
        [Word::Year(year), Word::Unit(Grain::Year), _] => {
            Some((2, vec![joined(Word::In, &tokens[..2]), joined(Word::Year(year), &tokens[..2])]))
        }
        [Word::Digits(number @ 1..=12), Word::Unit(Grain::Month), _] if written(1) == "月" => {
            let month = joined(Word::Month { number: number as i8, sure: true }, &tokens[..2]);
            Some(match words(&tokens[2..]) {
                [Word::Digits(day), Word::Unit(Grain::Day)] => {
                    (4, vec![month, joined(Word::Ordinal(day), &tokens[2..4])])
                }
                _ => (2, vec![month]),
            })
        }
        // In 下周五 the 下周 stays, and in 周五 the 周 is part of the day's name.
        [Word::Last | Word::This | Word::Next, Word::Unit(Grain::Week), _] => Some((2, tokens[..2].to_vec())),
        [Word::Unit(Grain::Week), day @ Word::Weekday { .. }, _] if written(0).starts_with(is_unspaced) => {
            Some((2, vec![joined(day, &tokens[..2])]))
        }
        _ => None,
    }
}

fn can_be_stepped(word: Word) -> bool {
    matches!(word, Word::Unit(_) | Word::Weekend | Word::Weekday { .. } | Word::Month { .. } | Word::Season(_))
}

/// "La semaine dernière", "vor drei Tagen", "через неделю", "jeden Freitag".
fn step_or_distance(tokens: &[Token]) -> Rewrite {
    let in_order = |places: &[usize]| Some((places.len(), places.iter().map(|&at| tokens[at].clone()).collect()));
    let one = |at: usize| joined(Word::A, &tokens[at..=at]);
    let is_amount = |word| matches!(word, Word::Digits(_) | Word::Spelled(_) | Word::A | Word::Few | Word::Couple);
    match words(tokens) {
        [Word::Every, Word::Unit(_), Word::Weekday { .. }] => Some((3, vec![joined(Word::Plain, &tokens[..3])])),
        [Word::Every, time, _] if can_be_stepped(time) || matches!(time, Word::DaysAhead(_)) => {
            Some((2, vec![joined(Word::Plain, &tokens[..2])]))
        }
        [Word::Last | Word::This | Word::Next, time, _] if can_be_stepped(time) => in_order(&[0, 1]),
        [Word::Last | Word::This | Word::Next, Word::In, Word::Season(_)] => {
            Some((3, vec![tokens[0].clone(), tokens[2].clone()]))
        }
        [time, Word::Last | Word::Next, after] if can_be_stepped(time) && !can_be_stepped(after) => in_order(&[1, 0]),
        [Word::Weekend, ..] => Some((1, vec![joined(Word::NearestWeekend, &tokens[..1])])),
        [amount, Word::Unit(_), Word::Ago | Word::Hence] if is_amount(amount) => in_order(&[0, 1, 2]),
        [Word::Ago | Word::Hence, amount, Word::Unit(_)] if is_amount(amount) => in_order(&[1, 2, 0]),
        [Word::Unit(_), Word::Ago, after] if !is_amount(after) => {
            Some((2, vec![one(0), tokens[0].clone(), tokens[1].clone()]))
        }
        [Word::Hence, Word::Unit(_), _] => Some((2, vec![one(1), tokens[1].clone(), tokens[0].clone()])),
        _ => None,
    }
}

/// In Chinese and Japanese the year comes before the month, and "the end of" after both.
fn larger_part_first(text: &str, tokens: &[Token]) -> Rewrite {
    if !text[tokens[0].span.clone()].ends_with(is_unspaced) {
        return None;
    }
    let (year, rest) = match words(tokens) {
        [Word::In, Word::Year(_)] => (&tokens[1..2], &tokens[2..]),
        [Word::Last | Word::This | Word::Next, Word::Unit(_)] => tokens.split_at(2),
        _ => (&[][..], tokens),
    };
    let is_a_year = year.last().is_none_or(|it| matches!(it.word, Word::Year(_) | Word::Unit(Grain::Year)));
    let (within, rest) = rest.split_at(match words(rest) {
        [Word::Month { .. }, Word::Ordinal(_)] if is_a_year => 2,
        [Word::Month { .. } | Word::Season(_), _] if is_a_year => 1,
        _ => 0,
    });
    let third = &rest[..usize::from(matches!(words(rest), [Word::Third(_)]))];
    let has_moved = !third.is_empty() && year.len() + within.len() > 0 || !within.is_empty() && !year.is_empty();
    has_moved.then(|| (tokens.len() - rest.len() + third.len(), [third, within, year].concat()))
}

/// "Fin de mes" is the end of this month.
fn part_of_this(tokens: &[Token]) -> Rewrite {
    let unit = match words(tokens) {
        [Word::Third(_), Word::Unit(_), _] => 1,
        [Word::Third(_), Word::Of, Word::Unit(_)] => 2,
        _ => return None,
    };
    Some((unit + 1, vec![tokens[0].clone(), joined(Word::This, &tokens[unit..=unit]), tokens[unit].clone()]))
}
