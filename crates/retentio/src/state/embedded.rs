//! Which texts have vectors: the passages of episodes, and the sentences of facts.

use retentio_core::{Episode, TextHash};

use crate::Config;

/// What is embedded for a fact's sentence. An entity's id means nothing to a model, and drowns the few words that do.
pub(crate) fn embedded_text(sentence: &str, entity: &str) -> String {
    let about_the_entity = sentence.strip_prefix(entity).filter(|rest| rest.starts_with([' ', '\'']));
    about_the_entity.map_or_else(|| sentence.to_owned(), |rest| format!("The user{rest}"))
}

/// The texts of an episode that have vectors, its facts' sentences aside.
pub(crate) fn passage_hashes(config: &Config, episode: &Episode) -> impl Iterator<Item = TextHash> + use<> {
    let keys = &config.episodes.metadata_keys;
    let passages = if episode.expired { Vec::new() } else { retentio_rank::passages(episode, keys) };
    passages.into_iter().map(|passage| TextHash::of(&passage.text))
}
