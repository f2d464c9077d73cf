//! Reads one turn, sentence by sentence.

use std::collections::HashSet;
use std::ops::Range;

use retentio_core::ports::{Finding, Reading};
use retentio_core::{Claim, Effect, Episode, Role, when};

use super::cast::{Cast, Party};
use super::line::{Line, Style};
use super::matcher::{self, Filler, Match};
use super::{Footing, Matched, Parsed, answer, claim, rewrite, rule};
use crate::Table;
use crate::english::clause::{Clause, Subject, clauses};
use crate::english::lexicon::Tag;
use crate::english::mood::{Mood, fiction_start, is_request, moods, question_start, statement_after};
use crate::english::sentence::{Sentence, sentences};
use crate::english::token::{self, Token, Tokens};
use crate::english::verb_group::Tense;
use crate::table::pattern::Kind;
use crate::table::{Group, Trait};

const HEDGED_CONFIDENCE: f64 = 0.6;
/// A turn that yields more is a document, and its further claims are not worth their cost.
const MOST_CLAIMS: usize = 200;
const LONGEST_QUOTE: usize = 600;
const OPINING_VERBS: [&str; 5] = ["think", "believe", "reckon", "claim", "suspect"];
/// Verbs of change that do not say what kind of thing has changed.
const VAGUE_VERBS: [&str; 9] = ["move", "switch", "change", "migrate", "join", "leave", "quit", "start", "drop"];

pub struct TurnReader<'a> {
    table: &'a Table,
    turn: &'a Episode,
    pub cast: Cast<'a>,
    style: Style,
    /// The id of the question that the sentence in hand answers.
    question: Option<&'a str>,
    seen: HashSet<(String, String, Option<String>, String, bool, Effect)>,
    pub parsed: Parsed,
}

impl<'a> TurnReader<'a> {
    pub fn new(table: &'a Table, reading: &'a Reading<'a>, turn: &'a Episode) -> Self {
        let style = Style::of(&turn.content);
        Self {
            table,
            turn,
            cast: Cast::new(table, reading, turn),
            style,
            question: None,
            seen: HashSet::new(),
            parsed: Parsed::default(),
        }
    }

    pub fn read(&mut self) {
        let text = &self.turn.content;
        let (mut previous, mut last_question, mut is_supposing) = (Vec::new(), None, false);
        for sentence in sentences(text) {
            let tokens = token::tag(text, &sentence.words, &self.table.vocabulary);
            let own_question = last_question.map_or(&[][..], |start: usize| &previous[start..]);
            // "Do you like jazz? I do."
            if tokens.first().is_some_and(|first| first.is(&["i"])) && !sentence.asks {
                self.read_reply(own_question, &tokens, sentence.span.clone());
            }
            let tokens = rewrite::fill_in(tokens, &previous, own_question, self.turn.role == Role::Note);
            let fiction = fiction_start(&tokens);
            let question = question_start(&tokens, sentence.asks);
            is_supposing &= sentence.continues;
            if !is_supposing {
                let end = fiction.into_iter().chain(question).min().unwrap_or(tokens.len());
                self.read_statement(text, &tokens[..end], &sentence, None);
                if let Some(question) = question.filter(|_| fiction.is_none()) {
                    self.read_around_question(&tokens, question, &sentence);
                }
            }
            if let Some(fiction) = fiction {
                return self.parsed.unreal.push(tokens[fiction].span.start..text.len());
            }
            // "I live in Bern, don't I?"
            let is_doubted = sentence.asks && tokens.last().is_some_and(|last| last.is(&["i", "we", "right"]));
            self.parsed.unreal.extend((is_doubted && question == Some(0)).then(|| sentence.span.clone()));
            if self.parsed.matches.len() >= MOST_CLAIMS {
                return;
            }
            is_supposing |= tokens.first().is_some_and(|first| first.is(&["if", "unless"]));
            (previous, last_question) = (tokens, question);
        }
    }

    /// A question says nothing, but a request takes things for granted, and a statement may run on from either.
    fn read_around_question(&mut self, tokens: &[Token], question: usize, sentence: &Sentence) {
        if let Some(start) = statement_after(tokens, question).filter(|_| !sentence.asks) {
            self.read_statement(&self.turn.content, &tokens[start..], sentence, None);
        }
        if is_request(&tokens[question..]) && !tokens.iter().any(|token| token.is(&["if"])) {
            let line = Line::new(self.table, &tokens[question..], Vec::new(), 0, self.style);
            let quote = line.tokens[0].span.start..sentence.span.end;
            self.read_mentions(&line, 0..line.tokens.len(), None, &[], &quote);
            // "Can you always answer in French?" is an order from its third word on.
            let order = Line::new(self.table, &line.tokens[2..], Vec::new(), 0, self.style);
            self.read_rule(&order, &clauses(order.tokens, false), 0, &quote);
        }
    }

    /// Reads the turn's first sentence as an answer to the question that ends `asked`.
    pub fn read_as_answer(&mut self, asked: &'a Episode) -> Option<()> {
        let reply = sentences(&self.turn.content).next().filter(|reply| !reply.asks)?;
        let mut questions = sentences(&asked.content).filter(|sentence| sentence.asks);
        // With two questions there is no telling which one a "yes" answers.
        let question = questions.next().filter(|_| questions.next().is_none())?;
        let question = token::tag(&asked.content, &question.words, &self.table.vocabulary);
        let question = &question[question_start(&question, true)?..];
        self.question = Some(&asked.id);
        self.read_reply(question, &token::tag(&self.turn.content, &reply.words, &self.table.vocabulary), reply.span);
        self.question = None;
        Some(())
    }

    fn read_reply(&mut self, question: &[Token], reply: &[Token], quote: Range<usize>) {
        let Some(text) = answer::statement(question, reply) else { return };
        for statement in sentences(&text).take(1) {
            let tokens = token::tag(&text, &statement.words, &self.table.vocabulary);
            self.read_statement(&text, &tokens, &statement, Some(quote.clone()));
        }
    }

    /// `quote` is where the turn says it, if `text` is not the turn's own.
    fn read_statement(&mut self, text: &str, tokens: &[Token], sentence: &Sentence, quote: Option<Range<usize>>) {
        let Some(last) = tokens.last() else { return };
        let span = sentence.span.start..last.span.end;
        let may_have_date = tokens.iter().any(|token| {
            matches!(token.tag, Tag::Time | Tag::Number)
                || token.is(&["yesterday", "today", "tomorrow", "tonight", "last", "this", "next"])
        });
        let mentions = if may_have_date { when::find(&text[span.clone()], self.turn.time) } else { Vec::new() };
        let line = Line::new(self.table, tokens, mentions, span.start, self.style);
        let clauses = clauses(tokens, self.turn.role == Role::Note);
        let moods = moods(tokens, &clauses);
        let quote_of = |words: &Range<usize>| {
            let clause = || tokens[words.start].span.start..tokens[words.end.max(words.start + 1) - 1].span.end;
            quote.clone().unwrap_or_else(|| if span.len() <= LONGEST_QUOTE { span.clone() } else { clause() })
        };
        if let Some((maker, claim)) =
            self.cast.rule_maker().and_then(|maker| rule::declared(&line, &maker).map(|rule| (maker, rule)))
        {
            return self.keep(claim, &maker, &quote_of(&(0..tokens.len())), 0..0, Footing::Firm);
        }
        if clauses.is_empty() && !tokens.iter().any(|token| token.is(&["if", "unless"])) {
            self.read_mentions(&line, 0..tokens.len(), None, &[], &quote_of(&(0..tokens.len())));
        }
        let mut next = 0;
        for (index, clause) in clauses.iter().enumerate() {
            let quote = quote_of(&clause.extent);
            // "If you are unsure, always ask" is a rule for all its "if".
            let is_absolute = index == 1 && tokens.word_is(clause.verb.start, &["always", "never"]);
            if index >= next && (moods[index] != Mood::Unreal || is_absolute) {
                next = self.read_rule(&line, &clauses, index, &quote).unwrap_or(next);
            }
            // "My friend thinks I hate jazz"
            let is_anothers_view = moods[index] == Mood::Background
                && clauses[..index].last().is_some_and(|outer| OPINING_VERBS.contains(&outer.verb.lemma.as_str()));
            let words = tokens.get(clause.extent.clone()).filter(|_| is_anothers_view && self.question.is_none());
            self.parsed.unreal.extend(words.and_then(|words| Some(words.first()?.span.start..words.last()?.span.end)));
            if index >= next && moods[index] != Mood::Unreal {
                self.read_clause(&line, clause, moods[index], &quote);
            }
        }
    }

    /// Returns the index of the first clause after the rule, if there is one.
    fn read_rule(&mut self, line: &Line<'_>, clauses: &[Clause], index: usize, quote: &Range<usize>) -> Option<usize> {
        let maker = self.cast.rule_maker()?;
        let (claim, after) = rule::ordered(line, clauses, index, &maker)?;
        self.keep(claim, &maker, quote, 0..0, Footing::Firm);
        Some(after)
    }

    fn read_clause(&mut self, line: &Line<'_>, clause: &Clause, mood: Mood, quote: &Range<usize>) {
        // In a long turn, a sentence with no subject is more often a heading or a greeting than a clipped statement.
        let is_heading = clause.subject == Subject::Implied
            && self.turn.role == Role::User
            && !self.style.is_short
            && matches!(clause.verb.tense, Tense::Present | Tense::Progressive);
        let subject = self.cast.subject(line.tokens, &clause.subject).filter(|_| !is_heading);
        let (mut matches, mut mentioned) = (Vec::new(), Vec::new());
        if mood != Mood::Background {
            matches = matcher::in_clause(line, &self.cast, clause, subject.as_ref());
        }
        for described in rewrite::descriptions(line.tokens, clause).filter(|_| mood != Mood::Background) {
            let party = self.cast.subject(line.tokens, &described.subject);
            for found in matcher::in_clause(line, &self.cast, &described, party.as_ref()) {
                self.keep_match(line, Some(&described), &found, mood, quote);
            }
        }
        for found in &matches {
            self.keep_match(line, Some(clause), found, mood, quote);
        }
        if clause.verb.tense != Tense::Ceased && !clause.verb.negated
            || !matches!(clause.verb.lemma.as_str(), "have" | "own" | "be")
        {
            let is_done = mood != Mood::Background
                && !clause.verb.negated
                && matches!(clause.verb.tense, Tense::Present | Tense::Progressive | Tense::Lasting | Tense::Begun);
            let is_avoided =
                line.tokens[clause.extent.clone()].iter().any(|token| self.table.lists("avoiding", &token.word));
            let doer = subject.as_ref().filter(|_| {
                is_done && !is_avoided && line.tokens.get(clause.verb.finite).is_none_or(|verb| verb.tag != Tag::Modal)
            });
            mentioned = self.read_mentions(line, clause.extent.clone(), doer, &matches, quote);
        } else if clause.verb.negated {
            // "I do not have time to walk my dog" denies only what comes straight after the verb.
            self.read_mentions(line, clause.verb.end + 2..clause.extent.end, None, &matches, quote);
        }
        self.cast.notice(line.tokens, clause.extent.clone(), subject.as_ref());
        for found in matches.iter().chain(&mentioned).filter(|_| !clause.verb.negated) {
            self.read_thing(line, found, quote);
        }
    }

    /// If the match names a project, makes it what "it" means, and reads what it is said to be made with.
    fn read_thing(&mut self, line: &Line<'_>, found: &Match<'_>, quote: &Range<usize>) -> Option<()> {
        let name = found.object.filter(|_| self.table.has_trait(&found.wording.predicate, Trait::NamesThing))?.phrase;
        let is_named = !matches!(found.object?.kind, Kind::Listed(_));
        let thing = is_named.then(|| self.cast.notice_thing(&token::show(&line.tokens[name.core..name.end])))?;
        let clause = rewrite::making_of(line.tokens, name.end)?;
        for made in matcher::in_clause(line, &self.cast, &clause, Some(&thing)) {
            self.keep_match(line, Some(&clause), &made, Mood::Asserted, quote);
        }
        Some(())
    }

    fn read_mentions<'l>(
        &mut self,
        line: &Line<'l>,
        words: Range<usize>,
        doer: Option<&Party>,
        said: &[Match<'_>],
        quote: &Range<usize>,
    ) -> Vec<Match<'l>> {
        let mut mentioned = matcher::in_passing(line, &self.cast, words, doer);
        mentioned.retain(|found| !said.iter().any(|other| other.accounts_for(found, self.table)));
        for found in &mentioned {
            self.keep_match(line, None, found, Mood::Asserted, quote);
        }
        mentioned
    }

    fn keep_match(
        &mut self,
        line: &Line<'_>,
        clause: Option<&Clause>,
        found: &Match<'_>,
        mood: Mood,
        quote: &Range<usize>,
    ) {
        let Some(party) = &found.party else { return };
        let is_unknown_name = |filler: &Filler<'_>| {
            let known = if found.wording.predicate == "lives_in" { "region" } else { "employer" };
            let is_known = self.table.lists(known, &line.lower(filler.phrase.core..filler.phrase.end));
            matches!(filler.kind, Kind::Name | Kind::Place | Kind::Title) && !is_known
        };
        let is_vague_change = found.wording.group != Group::States
            && clause.is_some_and(|clause| VAGUE_VERBS.contains(&clause.verb.lemma.as_str()))
            && found.object.iter().chain(&found.old).all(is_unknown_name);
        let footing = match () {
            () if found.wording.layer > 0 => Footing::Users,
            () if is_vague_change || found.wording.predicate == "name" => Footing::Guessed,
            () if found.wording.pattern.loose => Footing::Loose,
            () => Footing::Firm,
        };
        let last = line.tokens.get(found.end.wrapping_sub(1)).filter(|_| self.question.is_none());
        let words =
            clause.zip(last).map_or(0..0, |(clause, last)| line.tokens[clause.extent.start].span.start..last.span.end);
        for mut claim in claim::claims(line, clause, found, party, self.turn.time) {
            if mood == Mood::Hedged {
                claim.confidence = HEDGED_CONFIDENCE;
            }
            self.keep(claim, party, quote, words.clone(), footing);
        }
    }

    fn keep(&mut self, mut claim: Claim, party: &Party, quote: &Range<usize>, words: Range<usize>, footing: Footing) {
        let key = (
            claim.subject.clone(),
            claim.predicate.clone(),
            claim.topic.clone(),
            claim.object.to_lowercase(),
            claim.negated,
            claim.effect,
        );
        if !self.seen.insert(key) {
            return;
        }
        claim.quote = self.turn.content[quote.clone()].trim_end().to_owned();
        let read = self.question.map(str::to_owned).into_iter().chain(party.from_turn.clone()).collect();
        let finding = Finding { claim, episode: self.turn.id.clone(), read, ..Finding::default() };
        self.parsed.matches.push(Matched { finding, quote: quote.clone(), words, footing });
    }
}
