//! What a query asks for: its keywords, its dates and whose words it wants.

use std::ops::Range;

use retentio_core::{Time, when};

use crate::index::day_number;
use crate::text::{self, keywords, terms};
use crate::timeline::Timeline;

pub struct Question {
    pub terms: Vec<String>,
    pub identifiers: Vec<String>,
    pub days: Vec<Range<f32>>,
    /// The one speaker whom it names.
    pub speaker: Option<u32>,
    pub asks_when: bool,
    pub asks_assistant: bool,
}

impl Question {
    pub fn new(text: &str, now: Time, timeline: &Timeline<'_>) -> Self {
        let all = terms(text);
        let mut is_heard = vec![false; timeline.index.speakers.len()];
        (0..timeline.len()).filter_map(|at| timeline.turn(at).speaker).for_each(|who| is_heard[who as usize] = true);
        let heard = timeline.index.speakers.iter().zip(0..).filter(|&(_, number)| is_heard[number as usize]);
        let named: Vec<(Vec<String>, u32)> = heard
            .map(|(name, number)| (keywords(name), number))
            .filter(|(name, _)| name.iter().any(|part| all.contains(part)))
            .collect();
        let mut wanted = keywords(text);
        wanted.retain(|term| !named.iter().any(|(name, _)| name.contains(term)));
        if wanted.is_empty() {
            wanted.clone_from(&all);
        }
        wanted.sort_unstable();
        wanted.dedup();
        let has =
            |first: &str, second: &[&str]| all.windows(2).any(|pair| pair[0] == first && second.contains(&&*pair[1]));
        let day = |time: Time| day_number(time.micros());
        Self {
            identifiers: wanted.iter().filter(|term| text::is_identifier(term)).cloned().collect(),
            terms: wanted,
            days: when::find(text, now).iter().take(8).map(|mention| day(mention.start)..day(mention.end)).collect(),
            speaker: (named.len() == 1).then(|| named[0].1),
            asks_when: all.first().is_some_and(|first| first == "when") || has("how", &["long"]),
            asks_assistant: has("you", &["say", "tell", "mention", "suggest", "recommend", "give"])
                || has("remind", &["me"]),
        }
    }
}
