//! The figure that a question asks for: how much was spent or logged, or how often something happened.

use std::collections::BTreeSet;
use std::ops::Range;

use retentio_core::name::Mentions;
use retentio_core::working::{Item, ItemKind};
use retentio_core::{Time, when};
use retentio_rank::{Intent, Kind, keywords};

use super::lines::date;
use crate::read::ledgers::totals::{Entry, entries, sums};
use crate::state::Sheet;

/// A figure is shown only if its kind has entries, so a slight chance that one is asked for will do.
const MAY_BE_ASKED: f32 = 0.1;
const OF_MONEY: [&str; 9] = ["spend", "spent", "spending", "cost", "costs", "paid", "pay", "expenses", "budget"];
/// They say nothing of what is to be added up.
const OF_ASKING: &str = "much many often times days far long total altogether add money go went get got since ago";
const PRIORITY: f64 = 0.9;
const MOST_LINES: usize = 6;
const DAYS_SHOWN: usize = 5;

pub(super) fn items(sheet: &Sheet, query: &str, intent: Intent, now: Time) -> Vec<Item> {
    if intent[Kind::Count].max(intent[Kind::Total]) < MAY_BE_ASKED {
        return Vec::new();
    }
    let said = Mentions::of(query);
    let (is_count, is_of_money) =
        (intent[Kind::Count] > intent[Kind::Total], OF_MONEY.iter().any(|word| said.has(word)));
    let (period, rest) = period_in(query, now);
    let mut entries = entries(sheet, period.as_ref(), now);
    entries.retain(|entry| is_count || entry.quantity.as_ref().is_some_and(|it| it.is_money || !is_of_money));
    let when = period
        .map_or("in all".to_owned(), |it| format!("{} to {}", date(it.start), date(it.end.plus_seconds(-1).min(now))));

    // Each word that names a kind of some entry, as it was written and as its stem.
    let (asking, mut seen) = (keywords(&format!("{OF_ASKING} {}", OF_MONEY.join(" "))), BTreeSet::new());
    let words = rest.split(|it: char| !it.is_alphanumeric()).filter_map(|word| Some((word, keywords(word).pop()?)));
    let words = words.filter(|(_, stem)| !asking.contains(stem) && seen.insert(stem.clone()));
    let kinds: Vec<(&str, String)> = words.filter(|(_, stem)| entries.iter().any(|entry| entry.is_of(stem))).collect();
    let of_all = |kinds: &[(&str, String)]| -> Vec<&Entry<'_>> {
        entries.iter().filter(|entry| kinds.iter().all(|(_, stem)| entry.is_of(stem))).collect()
    };
    // "Coffee beans" is one kind, and "coffee and taxis" two.
    let is_one = !of_all(&kinds).is_empty() && !said.has("and") && !said.has("or");
    let mut asked: Vec<&[(&str, String)]> = kinds.chunks(if is_one { kinds.len().max(1) } else { 1 }).collect();
    asked.extend((kinds.is_empty() && is_of_money && !is_count).then_some(&[][..]));

    let mut lines = Vec::new();
    for kinds in asked.into_iter().take(MOST_LINES) {
        let name = kinds.iter().map(|(word, _)| word.to_lowercase()).collect::<Vec<_>>().join(" ");
        let (name, found) = (if name.is_empty() { "everything" } else { &name }, of_all(kinds));
        if is_count {
            let mut days: Vec<String> = found.iter().map(|entry| date(entry.fact.valid_from)).collect();
            days.dedup();
            let latest = days[..days.len().min(DAYS_SHOWN)].join(", ");
            lines.push((format!("Days with a record of {name}, {when}: {}", days.len()), format!("latest: {latest}")));
        }
        for total in sums(found.into_iter()) {
            let whose = if total.subject == sheet.entity() { String::new() } else { format!(" by {}", total.subject) };
            let noun = if total.entries == 1 { "entry" } else { "entries" };
            lines.push((
                format!("Total for {name}{whose}, {when}: {}", total.text),
                format!("{} {noun}", total.entries),
            ));
        }
    }
    let item = |(place, (text, remark)): (usize, (String, String))| {
        Item::named(format!("total[{}][{place}]", sheet.entity()), ItemKind::Fact, text)
            .remark(remark)
            .with_priority(PRIORITY)
    };
    lines.into_iter().take(MOST_LINES).enumerate().map(item).collect()
}

/// The period that a question names, and the question without it.
pub(super) fn period_in(query: &str, now: Time) -> (Option<Range<Time>>, String) {
    let (mentions, mut rest) = (when::find(query, now), query.to_owned());
    mentions.iter().rev().for_each(|mention| rest.replace_range(mention.span.clone(), " "));
    let period = mentions.first().zip(mentions.last()).map(|(first, last)| {
        let is_open_ended = query[..first.span.start].trim_end().to_lowercase().ends_with("since");
        first.start.min(last.start)..if is_open_ended { now.plus_seconds(1) } else { first.end.max(last.end) }
    });
    (period, rest)
}
