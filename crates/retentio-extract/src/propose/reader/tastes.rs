//! "I used to hate X, but now I love it" is two claims on the same words. The reader marks both, and mixes up their flags.
//! The grammar of the sentence says which has ended.

use retentio_core::marks::{Flag, Label, Mark, Sentence};

use super::SURE;

const DISLIKING: [&str; 8] = ["hate", "dislike", "loathe", "detest", "despise", "avoid", "dread", "not"];
const LIKING: [&str; 7] = ["like", "love", "enjoy", "adore", "into", "fan", "fond"];
/// Words by which the second half tells of an end too.
const OF_ENDING: [&str; 6] = ["n't", "not ", "no longer", " off ", "lost", "tired"];
/// How likely the new taste must be. One who no longer dislikes a thing mostly likes it; the reverse is less sure.
const LEAST_LIKING: f32 = 0.02;
const LEAST_DISLIKING: f32 = 0.12;
const LEAST_TASTE: f32 = 0.25;

pub(super) fn settle_changes(text: &str, sentences: &[Sentence], marks: &mut [Mark]) {
    for Sentence { bytes, .. } in sentences {
        let said = &text[bytes.clone()];
        let Some((before, (old, new))) =
            said.split_once(" used to ").and_then(|(a, b)| Some((a, b.split_once(" but ")?)))
        else {
            continue;
        };
        let verb = old.split(' ').take(5).find_map(|word| {
            let is_liking = LIKING.contains(&word);
            (is_liking || DISLIKING.contains(&word)).then_some(is_liking)
        });
        let Some(was_liked) = verb.filter(|_| !before.ends_with("n't")) else { continue };
        let first = marks.partition_point(|mark| mark.object.in_before || mark.object.bytes.start < bytes.start);
        let own = marks[first..].iter_mut().take_while(|mark| mark.object.bytes.start < bytes.end);
        let tastes = own.filter(|mark| matches!(mark.label, Label::Likes | Label::Dislikes));
        let (mut early, late): (Vec<_>, Vec<_>) = tastes.partition(|it| it.object.bytes.start < bytes.end - new.len());
        if !OF_ENDING.iter().any(|words| new.contains(words)) {
            late.into_iter().for_each(|mark| mark.flags.retain(|flag| *flag != Flag::Ends));
        }
        let Some(likeliest) =
            early.iter().max_by(|a, b| a.probability.total_cmp(&b.probability)).map(|it| (**it).clone())
        else {
            continue;
        };
        for mark in
            early.iter_mut().filter(|it| it.object.overlaps(&likeliest.object) && likeliest.probability >= LEAST_TASTE)
        {
            let is_old = (mark.label == Label::Likes) == was_liked;
            let least = if was_liked { LEAST_DISLIKING } else { LEAST_LIKING };
            mark.flags = Vec::from_iter(is_old.then_some(Flag::Ends));
            mark.probability = if is_old || mark.probability >= least { mark.probability.max(SURE) } else { 0.0 };
        }
    }
}
