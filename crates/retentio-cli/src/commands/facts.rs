use retentio::{
    CloseFact, CorrectFact, Error, Fact, FactDetail, InvalidateFact, ListFacts, NewFact, Outcome, Result, Status, Time,
    WriteFacts,
};

use super::{Paging, warn_if_unknown};
use crate::app::{App, Exit};
use crate::project;
use crate::terminal::{self, BOLD, DIM, GOOD, NOTABLE, PLAIN, Page, counted, date, excerpt};

/// Show what is known, or was; add to it or correct it
#[derive(clap::Args)]
pub struct Args {
    /// The user, customer or project (required)
    // Global, so that it can follow an action's name too; clap cannot then require it.
    #[arg(long, short, global = true)]
    entity: Option<String>,
    /// What was true then
    #[arg(long, value_name = "TIME")]
    as_of: Option<Time>,
    /// What the store believed then
    #[arg(long, value_name = "TIME")]
    known_at: Option<Time>,
    /// Past facts too
    #[arg(long)]
    history: bool,
    /// Only those about this person or thing
    #[arg(long)]
    subject: Option<String>,
    /// Only those with this predicate, such as lives_in
    #[arg(long)]
    predicate: Option<String>,
    /// The agent that asks, which also sees what is private to it
    #[arg(long, global = true)]
    agent: Option<String>,
    #[command(flatten)]
    paging: Paging,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the words that a fact came from, and its revisions
    Show {
        /// The fact's id
        id: String,
    },
    /// Write a fact, pinned: what people say cannot supersede it
    Add {
        /// Such as lives_in or plan
        predicate: String,
        /// Its value
        object: String,
        /// Who or what it is about [default: the entity]
        #[arg(long)]
        subject: Option<String>,
        /// What a general predicate, such as count or rule, is of
        #[arg(long)]
        topic: Option<String>,
        /// When it became true [default: now]
        #[arg(long, value_name = "TIME")]
        valid_from: Option<Time>,
    },
    /// Replace the value of a fact that was wrong
    Correct {
        /// The fact's id
        id: String,
        /// The right value
        object: String,
        /// Whether the right fact says that it is not so [default: as the wrong one did]
        #[arg(long, value_name = "true|false")]
        negated: Option<bool>,
        /// Why
        #[arg(long)]
        reason: Option<String>,
    },
    /// Mark a task, a promise, a plan or a problem as done
    Close {
        /// The fact's id
        id: String,
        /// It was given up, and not done
        #[arg(long)]
        dropped: bool,
    },
    /// Withdraw a fact; it stays in the history
    Invalidate {
        /// The fact's id
        id: String,
        /// Why
        #[arg(long)]
        reason: Option<String>,
    },
    /// List claims that a source of higher trust disputes
    Conflicts,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let Some(id) = args.entity else {
        terminal::report(&Error::invalid("--entity", "it is missing; name the user, customer or project"), app.json);
        return Ok(Exit::WrongUsage);
    };
    let is_read = matches!(args.action, None | Some(Action::Show { .. } | Action::Conflicts));
    let entity = project::open(&if is_read { app.open() } else { app.open_to_write() }?, &id)?;
    let Some(action) = args.action else {
        let mut request = ListFacts::default().history(args.history);
        (request.as_of, request.known_at, request.agent) = (args.as_of, args.known_at, args.agent);
        (request.subject, request.predicate) = (args.subject, args.predicate);
        (request.limit, request.cursor) = (args.paging.limit, args.paging.cursor);
        let reply = entity.facts(request)?;
        if reply.facts.is_empty() {
            warn_if_unknown(&entity)?;
        }
        terminal::warn(&reply.degraded);
        return app.reply(&reply, |page, reply| {
            reply.facts.iter().for_each(|fact| describe_with_id(page, fact));
            Paging::end(page, reply.facts.is_empty(), reply.next_cursor.as_deref());
        });
    };
    let exit = match action {
        Action::Show { id } => {
            let mut request = retentio::GetFact::from(id.as_str());
            request.agent = args.agent;
            app.reply(&entity.fact(request)?, describe_detail)
        }
        Action::Conflicts => {
            let mut request = retentio::Viewpoint::default();
            (request.agent, request.as_of) = (args.agent, args.as_of);
            app.reply(&entity.conflicts(request)?, |page, reply| {
                let sides =
                    reply.conflicts.iter().flat_map(|conflict| conflict.standing.iter().chain([&conflict.disputed]));
                sides.for_each(|fact| describe_with_id(page, fact));
                Paging::end(page, reply.conflicts.is_empty(), None);
            })
        }
        Action::Add { predicate, object, subject, topic, valid_from } => {
            let mut fact = NewFact::new(predicate, object);
            (fact.subject, fact.topic, fact.valid_from) = (subject, topic, valid_from);
            let mut request = WriteFacts::from(fact);
            request.agent = args.agent;
            app.reply(&entity.write_facts(request)?, |page, reply| {
                reply.facts.iter().for_each(|fact| describe_with_id(page, fact))
            })
        }
        Action::Correct { id, object, negated, reason } => {
            let mut request = CorrectFact::new(id, object);
            request.negated = negated;
            (request.reason, request.agent) = (reason, args.agent);
            app.reply(&entity.correct(request)?, describe_with_id)
        }
        Action::Close { id, dropped } => {
            let mut request = CloseFact::new(id).outcome(if dropped { Outcome::Dropped } else { Outcome::Done });
            request.agent = args.agent;
            app.reply(&entity.close_fact(request)?, describe_with_id)
        }
        Action::Invalidate { id, reason } => {
            let mut request = InvalidateFact::new(id);
            (request.reason, request.agent) = (reason, args.agent);
            app.reply(&entity.invalidate(request)?, describe_with_id)
        }
    }?;
    if !is_read {
        terminal::warn(entity.settle(())?.degraded);
    }
    Ok(exit)
}

/// The sentence, its status unless current, and its interval. The line is left open.
pub fn describe(page: &mut Page, fact: &Fact) {
    let status =
        fact.outcome.map_or_else(|| format!("  [{:?}]", fact.status), |it| format!("  [{it:?}]")).to_lowercase();
    match fact.status {
        Status::Current => page.put(GOOD, "● ").put(PLAIN, excerpt(&fact.text, 300)),
        _ => page.put(DIM, "○ ").put(DIM, excerpt(&fact.text, 300)).put(NOTABLE, status),
    };
    if let Some(name) = &fact.set_by {
        page.put(DIM, format_args!("  set by {}", excerpt(name, 40)));
    }
    match fact.due.filter(|_| matches!(fact.status, Status::Current | Status::Scheduled)) {
        Some(due) if fact.overdue => page.put(NOTABLE, format_args!("  overdue since {}", date(due))),
        Some(due) => page.put(NOTABLE, format_args!("  due {}", date(due))),
        None => page,
    };
    if let Some(count) = fact.recurrence.as_ref().map(|it| it.count).filter(|&count| count > 1) {
        page.put(NOTABLE, format_args!("  {count} times, last on {}", date(fact.last_said)));
    }
    match fact.valid_until {
        Some(end) if date(end) == date(fact.valid_from) => page.put(DIM, format_args!("  until {}", date(end))),
        Some(end) => page.put(DIM, format_args!("  {} to {}", date(fact.valid_from), date(end))),
        None => page.put(DIM, format_args!("  since {}", date(fact.valid_from))),
    };
}

/// A line for each thing that was tried for a problem.
pub fn describe_remedies(page: &mut Page, fact: &Fact) {
    for attempt in fact.recurrence.iter().flat_map(|recurrence| &recurrence.tried) {
        let result = attempt.worked.map_or("tried", |worked| if worked { "worked" } else { "did not work" });
        page.put(DIM, format_args!("    {} {result}: ", date(attempt.time))).line(PLAIN, excerpt(&attempt.text, 200));
    }
}

fn describe_with_id(page: &mut Page, fact: &Fact) {
    describe(page, fact);
    page.line(DIM, format_args!(", {:.2} from {}, {}", fact.confidence, counted(fact.source_count, "source"), fact.id));
}

fn describe_detail(page: &mut Page, detail: &FactDetail) {
    describe_with_id(page, &detail.fact);
    describe_remedies(page, &detail.fact);
    if let Some(reason) = &detail.fact.reason {
        page.field("Reason", reason);
    }
    page.line(BOLD, "\nSources");
    for source in &detail.sources {
        page.put(DIM, format_args!("{}  ", date(source.said_at)));
        match &source.quote {
            Some(quote) => page.put(PLAIN, format_args!("\"{}\"", excerpt(quote, 300))),
            None => page.put(DIM, "no text"),
        };
        page.line(DIM, format_args!("  {}", source.episode));
    }
    page.line(BOLD, "\nRevisions");
    detail.revisions.iter().for_each(|fact| describe_with_id(page, fact));
}
