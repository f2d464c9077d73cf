//! Finds the earlier facts that each statement repeats, updates, closes or corrects.
//!
//! A statement's links depend only on what was said before it. So one pass goes through an entity's assertions in the
//! order of saying, with those that still stand in hand. It judges the statements that are new, and any later one that
//! they may bear on, which is why history can arrive in any order. For each agent with private assertions there is one
//! more pass, whose links are private too.
//!
//! `said` is what the pass knows of an assertion, `candidates` chooses the pairs, `judged` weighs each verdict
//! against the `wording`, and `decide` makes the links.

mod candidates;
mod decide;
mod holds;
mod judged;
mod restate;
mod said;
mod standing;
mod wording;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use retentio_core::fact::EXPIRED_QUOTE;
use retentio_core::fold::GroupKey;
use retentio_core::link::{Judge, LinkKind, Verdict};
use retentio_core::predicate::Registry;
use retentio_core::{Assertion, Result};

use self::said::{Said, Statement};
use self::standing::Standing;

/// What an assertion costs in memory, besides its texts.
const SAID_BYTES: usize = 1_200;
const MOST_VERDICTS: usize = 50_000;

/// One entity's assertions that are in force, and the verdicts on them so far.
#[derive(Default)]
pub struct History {
    groups: BTreeMap<GroupKey, Vec<Arc<Said>>>,
    verdicts: HashMap<u64, Verdict>,
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub judge: &'a dyn Judge,
    pub registry: &'a Registry,
    pub entity: &'a str,
    /// The entity is not a person, so that its tasks, problems and rules are everyone's business.
    pub is_group: bool,
}

/// The links of each episode whose links are to change, by its id.
pub type Relinked = BTreeMap<String, Vec<Assertion>>;

/// What one episode says, in order, and its links.
struct Telling {
    claims: Vec<Arc<Said>>,
    links: Vec<Arc<Said>>,
    has_changed: bool,
}

impl History {
    /// Replaces a group's assertions.
    pub fn put(&mut self, group: GroupKey, assertions: Vec<Assertion>, registry: &Registry) {
        let stored = self.groups.remove(&group).unwrap_or_default();
        let known: HashMap<&str, &Arc<Said>> = stored.iter().map(|said| (said.id.as_str(), said)).collect();
        let said = |assertion: Assertion| match known.get(assertion.id.as_str()).filter(|it| it.assertion == assertion)
        {
            Some(&known) => known.clone(),
            None => Arc::new(Said::new(assertion, registry)),
        };
        self.groups.insert(group, assertions.into_iter().filter(|it| it.is_known_at(None)).map(said).collect());
    }

    pub fn bytes(&self) -> usize {
        let texts = |said: &Arc<Said>| SAID_BYTES + said.claim.text.len() + said.claim.quote.len();
        self.groups.values().flatten().map(texts).sum::<usize>() + self.verdicts.len() * 2 * size_of::<Verdict>()
    }

    /// Links the episodes whose `seq` is in `new`. Those in `waiting` will have their turn, and are left as they are.
    pub fn link(&mut self, setting: Setting<'_>, new: &HashSet<i64>, waiting: &HashSet<i64>) -> Result<Relinked> {
        if self.verdicts.len() > MOST_VERDICTS {
            self.verdicts.clear();
        }
        let mut all: Vec<Arc<Said>> = self.groups.values().flatten().cloned().collect();
        all.sort_unstable_by(|one, other| {
            (one.said_at, one.place, &one.id).cmp(&(other.said_at, other.place, &other.id))
        });
        let telling = |said: &[Arc<Said>]| {
            let (links, claims) = said.iter().cloned().partition(|said| said.link.is_some());
            Telling { claims, links, has_changed: false }
        };
        let mut tellings: Vec<Telling> = all.chunk_by(|one, other| one.place.0 == other.place.0).map(telling).collect();
        let views: BTreeSet<Option<&str>> = all.iter().map(|said| said.private_to.as_deref()).chain([None]).collect();
        for view in views {
            Pass { setting, view, verdicts: &mut self.verdicts, standing: Standing::default(), stirred: Vec::new() }
                .run(&mut tellings, new, waiting)?;
        }
        let episodes = all.chunk_by(|one, other| one.place.0 == other.place.0).map(|said| said[0].episode.clone());
        let changed = episodes.zip(tellings).filter(|(_, telling)| telling.has_changed);
        Ok(changed.map(|(id, telling)| (id, telling.links.iter().map(|it| it.assertion.clone()).collect())).collect())
    }
}

struct Pass<'a> {
    setting: Setting<'a>,
    /// The agent whose private assertions it sees beside the shared ones.
    view: Option<&'a str>,
    verdicts: &'a mut HashMap<u64, Verdict>,
    standing: Standing,
    /// What is new, or stands otherwise than it did when the later statements were linked.
    stirred: Vec<Arc<Said>>,
}

impl Pass<'_> {
    fn run(&mut self, tellings: &mut [Telling], new: &HashSet<i64>, waiting: &HashSet<i64>) -> Result<()> {
        let view = self.view;
        let is_seen = |said: &&Arc<Said>| said.private_to.as_deref().is_none_or(|owner| Some(owner) == view);
        for telling in tellings {
            let Some(seq) = telling.claims.iter().chain(&telling.links).find(is_seen).map(|it| it.place.0) else {
                continue;
            };
            let is_new = new.contains(&seq);
            // What has expired or is hidden cannot be judged again, so its links stay.
            let is_frozen = waiting.contains(&seq)
                || telling.claims.is_empty() && !is_new
                || telling.claims.iter().any(|it| it.claim.quote == EXPIRED_QUOTE || !it.withheld.is_empty());
            let (stored, others): (Vec<_>, Vec<_>) =
                telling.links.drain(..).partition(|link| link.private_to.as_deref() == view);
            let (mut links, mut shared) = (Vec::new(), others.iter().filter(is_seen).cloned().collect::<Vec<_>>());
            let mut unclaimed = stored.clone();
            for statement in Statement::all(&telling.claims) {
                let is_its = |link: &mut Arc<Said>| statement.has_link(link);
                let before: Vec<Arc<Said>> = unclaimed.extract_if(.., is_its).collect();
                let own = match !is_frozen && (is_new || self.is_stirred(&statement, &before)?) {
                    true => self.links_of(&statement)?,
                    false => before.clone(),
                };
                let is_changed = |link: &&Arc<Said>| !before.contains(link) || !own.contains(link);
                for link in before.iter().chain(&own).filter(is_changed) {
                    self.stirred.extend(self.standing.earlier_of(link).into_iter().chain([link]).cloned());
                }
                let all: Vec<Arc<Said>> = shared.extract_if(.., is_its).chain(own.iter().cloned()).collect();
                let ended = self.standing.hear(&statement.claims, &all, self.setting.registry);
                if is_new {
                    self.stirred.extend(statement.claims.iter().cloned().chain(ended));
                    self.stirred.extend(all.iter().filter_map(|link| self.standing.earlier_of(link)).cloned());
                }
                links.extend(own);
            }
            // Their statement has gone: with the episode's text if that has expired, and else in a second reading.
            unclaimed.retain(|_| !is_new || is_frozen);
            self.standing.hear(&[], &[&unclaimed[..], &shared].concat(), self.setting.registry);
            links.extend(unclaimed);
            telling.has_changed |= links.len() != stored.len() || links.iter().any(|link| !stored.contains(link));
            telling.links = [links, others].concat();
        }
        Ok(())
    }

    /// Whether a statement that was linked before might now be linked otherwise.
    fn is_stirred(&self, statement: &Statement, links: &[Arc<Said>]) -> Result<bool> {
        if links.iter().any(|link| !link.is_link(LinkKind::Tries) && self.standing.earlier_of(link).is_none()) {
            return Ok(true);
        }
        for earlier in &self.stirred {
            if statement.has_remedy() || candidates::fit(self.setting, statement, earlier)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn links_of(&mut self, statement: &Statement) -> Result<Vec<Arc<Said>>> {
        let (setting, view) = (self.setting, self.view);
        // A link between two shared statements is the shared pass's.
        let is_ours =
            |earlier: &Said| statement.first().private_to.as_deref().or(earlier.private_to.as_deref()) == view;
        let candidates = candidates::best(setting, statement, &self.standing, &is_ours)?;
        let verdicts = candidates::verdicts(setting.judge, statement, &candidates, self.verdicts)?;
        let mut links = decide::links(setting, statement, candidates.iter().zip(verdicts));
        if let Some(problem) = candidates::problem_tried(setting, statement, &self.standing)?.filter(|it| is_ours(it)) {
            links.extend(decide::remedies(statement, problem));
        }
        let private = |link: Assertion| Assertion { private_to: view.map(str::to_owned), ..link };
        Ok(links.into_iter().map(|link| Arc::new(Said::new(private(link), setting.registry))).collect())
    }
}
