use retentio_core::{Fact, Time, setters};

request! {
    /// A page of what is open: tasks, promises, problems and coming dates. The soonest due come first, and the undated last.
    pub struct ListOpen {
        /// Only what is due before this time.
        pub until: Option<Time>,
        /// The moment from which dates are to come; now by default.
        pub now: Option<Time>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(ListOpen { text: [agent, cursor], optional: [until: Time, now: Time, limit: usize], });

request! {
    /// A page of the facts that hold in any entity, by their dates. Give `predicate`, `value` or both, or else `problem`.
    pub struct FindFacts {
        /// Only those with this predicate.
        pub predicate: Option<String>,
        /// Only those whose predicate, topic and value have all these words between them.
        pub value: Option<String>,
        /// The problems, fixed ones too, that have at least half of these words.
        pub problem: Option<String>,
        /// Only those that are due, or else began, at this time or later.
        pub since: Option<Time>,
        /// Only those that are due, or else began, before this time.
        pub until: Option<Time>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
        /// 100 by default, up to 1,000.
        pub limit: Option<usize>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }
}

setters!(FindFacts { text: [predicate, value, problem, agent, cursor], optional: [since: Time, until: Time, limit: usize], });

response! {
    /// A page of facts, by their dates.
    pub struct DatedFacts {
        /// The page. Across a tenant it can be short, or empty, and yet not the last.
        pub facts: Vec<Fact>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
        /// Says so if the latest writes have not been read for facts yet.
        pub degraded: Vec<String>,
    }
}

request! {
    /// Which of the amounts spent, and of the quantities logged, to add up.
    pub struct ListTotals {
        /// Only those of this kind, such as "food", "coffee" or "steps".
        pub kind: Option<String>,
        /// Only those from this time on.
        pub since: Option<Time>,
        /// Only those before this time.
        pub until: Option<Time>,
        /// The agent that asks. It also sees what is private to it.
        pub agent: Option<String>,
    }
}

setters!(ListTotals { text: [kind, agent], optional: [since: Time, until: Time], });

response! {
    /// Sums.
    pub struct Totals {
        /// One for each subject and each currency or unit.
        pub totals: Vec<Total>,
        /// Says so if the latest writes have not been read for facts yet.
        pub degraded: Vec<String>,
    }
}

response! {
    /// A sum in one currency or unit.
    pub struct Total {
        /// Who spent or logged it.
        pub subject: String,
        /// The sum.
        pub amount: f64,
        /// Such as `$`, `CHF` or `steps`. Empty for money whose currency was not said.
        pub unit: String,
        /// The two together, as `$1,671.49`.
        pub text: String,
        /// How many entries it rests on.
        pub entries: usize,
        /// The ids of the latest 100 of those facts, newest first.
        pub facts: Vec<String>,
    }
}

from_unit!(ListOpen, ListTotals);
