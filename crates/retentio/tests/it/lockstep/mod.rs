//! The whole engine beside a simple model. Random operations go to both, and after each they must agree on what is
//! listed, recalled and believed, as seen by the application and by each agent, in either of two processes.
//!
//! It says nothing of ranking, nor of operations that overlap in time.

mod model;
mod steps;

use std::fs::File;

use model::{Kind, Model, Outcome, Record, Value};
use proptest::test_runner::{Config as Cases, RngSeed, TestRunner};
use retentio::blocking::{Entity, Memory};
use retentio::doctor::Verdict;
use retentio::{
    Code, Config, Export, Fact, Forget, InvalidateFact, ListEpisodes, ListFacts, NewEpisode, NewFact, OnConflict,
    Recall, Remember, Role, Sweep, Time, Visibility,
};
use retentio_store::testing::{Backend, Scratch};
use steps::{AGENTS, ENTITIES, Move, Saying, Step};

use crate::harness::{MODELS, backend};

const HOUR: i64 = 60;
const DAY: i64 = 24 * HOUR;
/// Operations are an hour apart, and dates fall between them, so that the time the test takes changes no order.
const HALF_HOUR: i64 = HOUR / 2;
/// Enough episodes for an entity to be loaded from digests.
const PADDING: usize = 260;

struct World {
    processes: [Memory; 2],
    scratch: Scratch,
    models: [Model; 2],
    sent: [Vec<Record>; 2],
    start: Time,
    /// Minutes since `start`.
    now: i64,
}

fn open(scratch: &Scratch, now: i64) -> Memory {
    let mut config = Config::default();
    (config.store, config.jobs.background) = (Some(scratch.address().to_owned()), false);
    let memory = Memory::with_parts(config, MODELS.clone()).unwrap();
    memory.advance_clock(now * 60);
    memory
}

fn is_of(fact: &Fact, value: Value) -> bool {
    (&*fact.predicate, &*fact.object) == (value.predicate, value.object)
}

impl World {
    fn new() -> Self {
        let scratch = Scratch::new(backend());
        let (processes, (models, sent)) = ([open(&scratch, 0), open(&scratch, 0)], Default::default());
        Self { processes, scratch, models, sent, start: Time::now(), now: 0 }
    }

    /// Gives the first entity many turns of the assistant's, which the model and the comparisons leave out.
    fn pad(&self) {
        let turns = vec![NewEpisode::new("Noted.").role(Role::Assistant); PADDING];
        self.processes[0].entity(ENTITIES[0]).unwrap().remember(turns).unwrap();
    }

    fn pass(&mut self, minutes: i64) {
        self.now += minutes;
        self.models.iter_mut().for_each(|model| model.now = self.now);
        self.processes.iter().for_each(|memory| memory.advance_clock(minutes * 60));
    }

    fn take(&mut self, Move { step, entity: at, process }: Move) {
        self.pass(HOUR);
        let (memory, now) = (self.processes[process].clone(), self.now);
        let (entity, model) = (memory.entity(ENTITIES[at]).unwrap(), &mut self.models[at]);
        let erase = |request| entity.forget(request).unwrap().erased.episodes;
        let hidden =
            |kind, value| Record { kind, value: Some(value), time: now, is_learned: true, ..Record::default() };
        match step {
            Step::Remember { saying, revise } => {
                let record = record_of(&saying, now);
                self.sent[at].push(record.clone());
                remember(&entity, model, record, revise, self.start);
            }
            Step::Repeat { which, revise } if !self.sent[at].is_empty() => {
                remember(&entity, model, which.get(&self.sent[at]).clone(), revise, self.start);
            }
            Step::WriteFact(value) => {
                let id = entity.write_facts(NewFact::new(value.predicate, value.object)).unwrap().episodes.remove(0).id;
                model.store(Record { id: id.unwrap(), ..hidden(Kind::Written, value) });
            }
            Step::Invalidate(which) if !model.facts(None).is_empty() && !model.awaits_a_sweep() => {
                let value = *which.get(&Vec::from_iter(model.facts(None).into_keys()));
                let facts = entity.facts(ListFacts::default()).unwrap().facts;
                let fact = facts.iter().find(|fact| is_of(fact, value)).unwrap();
                entity.invalidate(InvalidateFact::new(&fact.id)).unwrap();
                model.store(hidden(Kind::Withdrawn, value));
            }
            Step::EraseEpisode(which) if !model.records.is_empty() => {
                let id = which.get(&model.records).id.clone();
                // A withdrawal's own id is told to nobody.
                if !id.is_empty() {
                    assert_eq!(erase(Forget::episode(&id)), model.erase(|record| record.id == id));
                }
            }
            Step::EraseSession(session) => {
                assert_eq!(erase(Forget::session(session)), model.erase(|record| record.session == Some(session)));
            }
            Step::EraseEntity => {
                assert_eq!(erase(Forget::everything()) % PADDING, model.erase_entity())
            }
            Step::PassDays(days) => self.pass(days * DAY),
            Step::Sweep => assert_eq!(memory.sweep(Sweep::default()).unwrap().episodes, self.sweep_models()),
            Step::RunJobs => {
                memory.run_jobs().unwrap();
                assert_eq!((memory.queue().unwrap().pending, memory.queue().unwrap().failed), (0, 0));
                self.models.iter_mut().for_each(Model::learn);
            }
            Step::Rebuild => self.keeping_history(|_| assert!(memory.rebuild().unwrap().vectors)),
            Step::Reopen => self.processes[process] = open(&self.scratch, now),
            Step::Restore => self.keeping_history(Self::restore),
            Step::Repeat { .. } | Step::Invalidate(_) | Step::EraseEpisode(_) => {}
        }
    }

    fn sweep_models(&mut self) -> usize {
        self.models.iter_mut().map(|model| model.sweep()).sum()
    }

    fn restore(&mut self) {
        let scratch = Scratch::new(backend());
        let path = scratch.folder().join("export.jsonl");
        self.processes[0].export(Export::default(), File::create(&path).unwrap()).unwrap();
        self.processes = [open(&scratch, self.now), open(&scratch, self.now)];
        let report = retentio_import::import(&self.processes[0], &path, &Default::default(), &|_| {}).unwrap();
        assert_eq!((report.skipped, report.duplicates), (0, 0));
        self.scratch = scratch;
        // An export holds no expired text.
        self.sweep_models();
    }

    /// Every fact, past ones too, must come through `change` as it was, with its id.
    fn keeping_history(&mut self, change: impl FnOnce(&mut Self)) {
        let history = |world: &Self| {
            let facts = |name| world.processes[1].entity(name).unwrap().facts(ListFacts::default().history(true));
            ENTITIES.map(|name| facts(name).unwrap().facts)
        };
        let before = history(self);
        change(self);
        assert_eq!(history(self), before);
    }

    fn compare(&self, process: usize, agent: Option<&str>) {
        for (name, model) in ENTITIES.iter().zip(&self.models) {
            let entity = self.processes[process].entity(name).unwrap();
            let (mut listing, mut believed) = (ListEpisodes::default().limit(1_000), ListFacts::default());
            let mut recall =
                Recall::from("Where do I live, and what do I love?").role(Role::User).limit(200).min_relevance(0.0);
            for field in [&mut listing.agent, &mut believed.agent, &mut recall.agent] {
                *field = agent.map(str::to_owned);
            }

            let listed = entity
                .episodes(listing)
                .unwrap()
                .episodes
                .into_iter()
                .filter(|it| it.role == Role::User)
                .map(|it| (it.id, it.content));
            assert_eq!(Vec::from_iter(listed), model.listed(agent), "listing {name} as {agent:?}");

            let facts = entity.facts(believed).unwrap().facts;
            let mut held: Vec<_> = facts.iter().map(|it| (&*it.predicate, &*it.object, it.source_count)).collect();
            held.sort();
            let expected = model.facts(agent).into_iter().map(|(it, sources)| (it.predicate, it.object, sources));
            assert!(facts.iter().all(|fact| model.may_show(agent, |value| is_of(fact, value))));
            // What an expired record had replaced comes back with the sweep.
            if !model.awaits_a_sweep() {
                assert_eq!(held, Vec::from_iter(expected), "the facts of {name} as {agent:?}");
            }

            let recalled = entity.recall(recall).unwrap();
            assert!(recalled.degraded.iter().all(|reason| reason.contains("`settle` waits")), "{recalled:?}");
            assert!(recalled.facts.iter().all(|fact| model.may_show(agent, |value| is_of(fact, value))));
            let mut found: Vec<_> = recalled.episodes.into_iter().map(|it| (it.id, it.content)).collect();
            found.sort();
            assert_eq!(found, Vec::from_iter(model.recallable(agent)), "recalling {name} as {agent:?}");
        }
    }
}

fn record_of(saying: &Saying, now: i64) -> Record {
    Record {
        key: saying.key,
        session: Some(saying.session),
        content: saying.sentence.0,
        value: saying.sentence.1,
        private_to: saying.private_to,
        time: now - saying.days_ago * DAY - HALF_HOUR,
        expires: saying.days_left.map(|days| now + days * DAY - HALF_HOUR),
        ..Record::default()
    }
}

fn remember(entity: &Entity, model: &mut Model, record: Record, revise: bool, start: Time) {
    let at = |minutes: i64| start.plus_seconds(minutes * 60);
    let mut episode = NewEpisode::new(record.content).time(at(record.time));
    episode.expires_at = record.expires.map(at);
    [episode.session, episode.agent] = [record.session, record.private_to].map(|name| name.map(str::to_owned));
    episode.external_id = record.external_id();
    episode.visibility = record.private_to.is_some().then_some(Visibility::Private);
    let request = Remember::from(episode).on_conflict(if revise { OnConflict::Revise } else { OnConflict::Refuse });

    let expected = model.outcome(&record, revise);
    let outcome = match entity.remember(request).map(|mut reply| reply.episodes.remove(0)) {
        Err(error) if error.code == Code::Conflict => Outcome::Conflict,
        Err(error) => panic!("{error}"),
        Ok(receipt) if receipt.erased => Outcome::StaysErased,
        Ok(receipt) if receipt.duplicate => Outcome::DuplicateOf(receipt.id.unwrap()),
        Ok(receipt) => {
            model.store(Record { id: receipt.id.unwrap(), ..record });
            Outcome::Stored
        }
    };
    assert_eq!(outcome, expected);
}

#[test]
fn the_engine_agrees_with_a_simple_model() {
    // PROPTEST_CASES and PROPTEST_RNG_SEED make a longer or another run.
    let mut cases = Cases { failure_persistence: None, max_shrink_iters: 300, ..Cases::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        cases.cases = if backend() == Backend::Sqlite { 12 } else { 4 };
        cases.rng_seed = RngSeed::Fixed(7);
    }
    let run = |(is_large, moves): (bool, Vec<Move>)| {
        let mut world = World::new();
        if is_large {
            world.pad();
        }
        let viewers = [None, Some(AGENTS[0]), Some(AGENTS[1])];
        for (count, next) in moves.into_iter().enumerate() {
            world.take(next);
            // Each cache is read at every second step, and so has to catch up on several.
            viewers.iter().for_each(|&agent| world.compare(count % 2, agent));
        }
        let checks = world.processes[0].examine_contents();
        assert!(checks.iter().all(|check| check.state != Verdict::Fault), "{checks:#?}");
        Ok(())
    };
    TestRunner::new(cases).run(&(proptest::bool::weighted(0.25), steps::moves()), run).unwrap();
}
