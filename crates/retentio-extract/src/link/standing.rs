//! What still stands at one point of the pass.
//!
//! It is a rough running copy of the fold, which leaves out trust and back-dating. A mistake here only changes which
//! pairs are judged: what a link then does is the fold's to say.

use std::collections::HashMap;
use std::sync::Arc;

use retentio_core::link::LinkKind;
use retentio_core::predicate::Registry;
use retentio_core::{Effect, fold};

use super::said::{Kind, Said};

/// No more than so many of the latest facts are looked through, so that a statement's cost has a bound.
const MOST_RECENT: usize = 5_000;

#[derive(Default)]
pub(super) struct Standing {
    /// Each with the place of the first that said the same.
    heard: Vec<(Arc<Said>, usize)>,
    /// By the place of a first.
    is_open: Vec<bool>,
    by_id: HashMap<String, usize>,
    /// The latest of each value.
    by_value: HashMap<u64, usize>,
    by_slot: HashMap<u64, Vec<usize>>,
}

impl Standing {
    /// The latest wording of each fact that stands and of each problem, newest first, with whether it stands.
    pub fn facts(&self) -> impl Iterator<Item = (&Arc<Said>, bool)> {
        let heard = self.heard.iter().enumerate().rev().take(MOST_RECENT);
        let kept = heard.filter(|(_, (said, first))| self.is_open[*first] || said.kind == Kind::Problem);
        let latest = kept.filter(|(at, (said, _))| self.by_value.get(&said.identity.value) == Some(at));
        latest.map(|(_, (said, first))| (said, self.is_open[*first]))
    }

    /// Names all the wordings of one fact.
    pub fn class_of(&self, said: &Said) -> Option<usize> {
        self.by_id.get(&said.id).map(|&at| self.heard[at].1)
    }

    pub fn is_first(&self, said: &Said) -> bool {
        self.by_id.get(&said.id).is_some_and(|&at| self.heard[at].1 == at)
    }

    pub fn earlier_of(&self, link: &Said) -> Option<&Arc<Said>> {
        self.by_id.get(&link.link.as_ref()?.earlier).map(|&at| &self.heard[at].0)
    }

    /// Takes in one statement with its links, and returns what its claims have ended by themselves.
    pub fn hear(&mut self, claims: &[Arc<Said>], links: &[Arc<Said>], registry: &Registry) -> Vec<Arc<Said>> {
        let links = || links.iter().filter(|it| it.withheld.is_empty()).filter_map(|it| Some((it, it.link.as_ref()?)));
        for (said, link) in links().filter(|(_, link)| link.ends() || link.kind == LinkKind::Same) {
            if let Some(first) = self.earlier_of(said).and_then(|earlier| self.class_of(earlier)) {
                self.is_open[first] = !link.ends();
            }
        }
        let mut ended = Vec::new();
        let restated = links().filter(|(_, link)| link.states()).map(|(said, _)| said);
        for said in claims.iter().chain(restated).filter(|it| it.has_sentence() && it.withheld.is_empty()) {
            let own = |kind| links().find(|(_, link)| link.kind == kind && link.later == said.id).map(|(it, _)| it);
            let is_beside = own(LinkKind::Beside).is_some();
            let repeated = own(LinkKind::Same).and_then(|link| self.earlier_of(link));
            let repeated =
                repeated.filter(|it| it.claim.predicate == said.claim.predicate).and_then(|it| self.class_of(it));
            let rivals = self.by_slot.entry(said.identity.slot).or_default();
            rivals.retain(|&at| {
                let (earlier, first) = &self.heard[at];
                let ends = match said.claim.effect {
                    Effect::States => {
                        !is_beside && repeated.is_none() && fold::overturns(&said.claim, &earlier.claim, registry)
                    }
                    _ => said.identity.value == earlier.identity.value,
                };
                // A change that is still to come ends nothing yet.
                if ends && said.claim.valid_from <= Some(said.said_at) && std::mem::take(&mut self.is_open[*first]) {
                    ended.push(earlier.clone());
                }
                self.is_open[*first] && earlier.identity.value != said.identity.value
            });
            if said.affirms() && !links().any(|(_, link)| link.absorbs && link.later == said.id) {
                let at = self.heard.len();
                let first = self.by_value.insert(said.identity.value, at).map(|same| self.heard[same].1);
                let first = repeated.or(first).unwrap_or(at);
                rivals.push(at);
                self.by_id.insert(said.id.clone(), at);
                self.heard.push((said.clone(), first));
                self.is_open.push(false);
                self.is_open[first] = true;
            }
        }
        ended
    }
}
