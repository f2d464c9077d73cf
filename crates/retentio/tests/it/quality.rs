//! Guards the quality of recall with a small model-written, model-labelled set, on which no weight was fitted.
//!
//! The bounds are today's results with a little room. Most of the misses are paraphrases that the threshold holds back.

use retentio::{Context, Feedback, Mode, NewEpisode, Recall, Role};

use crate::harness::{Story, said, time};

const NOW: &str = "2026-06-17T12:00:00Z";

/// A note, and a question that it answers, mostly in other words.
const NOTES: [(&str, &str); 30] = [
    ("I'm allergic to shellfish.", "Is there any food I must avoid?"),
    ("I live in Tromsø.", "Which city is my home?"),
    ("My daughter Pia turns six in October.", "How old is my kid?"),
    ("I work as a night nurse at the county hospital.", "What is my job?"),
    ("I drive a green Skoda Octavia.", "What car do I have?"),
    ("We adopted a greyhound called Biscuit.", "What's my dog's name?"),
    ("I always take the aisle seat on planes.", "Book me a flight to Oslo"),
    ("I'm learning the cello.", "What instrument do I play?"),
    ("My rent went up to 1,150 a month.", "How much do I pay for my flat?"),
    ("I take 50 mg of sertraline every morning.", "What medication am I on?"),
    ("I can't stand horror films.", "Recommend a movie for tonight"),
    ("The spare key is under the blue flowerpot.", "Where did we hide the key?"),
    ("Please contact me by email, never by phone.", "How do I prefer to be reached?"),
    ("My sister Runa is getting married in Bergen.", "Whose wedding is coming up?"),
    ("I run 10 km every Sunday.", "What exercise do I do?"),
    ("I only drink decaf after lunch.", "coffee preferences"),
    ("We decided on PostgreSQL for the billing service.", "Which database did we choose?"),
    ("Deploys happen through the staging branch, never on Fridays.", "Can I ship to production today?"),
    ("The nightly export timed out because of a missing index.", "Why was the export slow?"),
    ("Our API tokens rotate every 90 days.", "How often do credentials expire?"),
    ("The customer was charged twice and got a refund.", "Any past billing problems?"),
    ("My passport expires in 2029.", "Is my passport still valid?"),
    ("I studied marine biology in Aberdeen.", "What is my degree in?"),
    ("I'm saving up for a sailing boat.", "What do I want to buy?"),
    ("I speak Norwegian and a little Polish.", "Which languages do I know?"),
    ("My left knee hurts on stairs.", "Do I have any injuries?"),
    ("The wifi password is on the fridge.", "How do guests get on the internet?"),
    ("I loved reading Middlemarch.", "Which books have I enjoyed?"),
    ("My tomatoes got blight again.", "How is the garden doing?"),
    ("I wear size 41 shoes.", "Order me some boots"),
];

const UNRELATED: [&str; 10] = [
    "What is the boiling point of mercury?",
    "Who won the 1998 World Cup?",
    "Explain the rules of chess",
    "How do volcanoes form?",
    "What is my favourite planet?",
    "When did I last go skydiving?",
    "Which telescope did I order?",
    "quantum entanglement",
    "What did the plumber say about the boiler?",
    "Summarise the French Revolution",
];

/// Two friends who write in bursts. Each line is a day, a speaker and a message.
const CHAT: &str = "\
03-02 Noor heyy
03-02 Noor guess what
03-02 Tam what
03-02 Noor got the job!!
03-02 Tam omg congrats
03-02 Tam which company?
03-02 Noor Brightwater
03-02 Noor starting in april
03-02 Tam so proud of u
03-02 Tam i just had toast and watched telly lol
03-20 Tam ugh
03-20 Tam bike got stolen yesterday
03-20 Noor nooo
03-20 Noor where?
03-20 Tam outside the library
03-20 Tam they cut the lock
03-20 Noor thats awful. did you report it
03-20 Tam yeah not holding my breath
04-11 Noor tried bouldering today
04-11 Noor arms are dead
04-11 Tam haha
04-11 Tam i could never, scared of heights
04-11 Tam made ramen from scratch tho
04-11 Noor send pics
04-11 Noor how long did the broth take?
04-11 Tam like nine hours
05-05 Tam any holiday plans?
05-05 Noor yess
05-05 Noor portugal with my mum
05-05 Tam jealous
05-05 Tam im staying home, saving for a new bike
05-05 Noor also signed up for swimming lessons
06-09 Noor cant sleep
06-09 Tam same
06-09 Tam the cat knocked my monitor off the desk
06-09 Noor classic Pickle
06-09 Noor i repainted the hallway
06-09 Tam what colour?
06-09 Noor mustard";

const CHAT_QUESTIONS: [(&str, &str); 10] = [
    ("Which company hired Noor?", "Brightwater"),
    ("Where was Tam's bicycle stolen?", "outside the library"),
    ("What happened to Tam on 19 March?", "bike got stolen yesterday"),
    ("What is Tam afraid of?", "i could never, scared of heights"),
    ("How long did Tam's broth take?", "like nine hours"),
    ("Where is Noor going on holiday?", "portugal with my mum"),
    ("What sports has Noor taken up?", "tried bouldering today"),
    ("What colour is Noor's hallway?", "mustard"),
    ("What did Tam cook in April?", "made ramen from scratch tho"),
    ("What did Noor do last week?", "i repainted the hallway"),
];

fn with_notes(notes: &[(&str, &str)]) -> Story {
    let story = Story::new();
    story.tell(notes.iter().map(|(note, _)| said("2026-02-01", note)));
    story
}

fn ask(question: &str) -> Recall {
    Recall::new(question).now(time(NOW))
}

/// The questions whose answer is not among the first hits, at the default threshold.
fn missed<'a>(
    story: &Story,
    asked: impl IntoIterator<Item = (&'a str, &'a str)>,
    mode: Mode,
    first: usize,
) -> Vec<&'a str> {
    let is_missed = |(question, answer): &(&str, &str)| {
        !story.recall(ask(question).mode(mode).limit(first)).iter().any(|found| found == answer)
    };
    asked.into_iter().filter(is_missed).map(|(question, _)| question).collect()
}

fn answered(story: &Story) -> Vec<&'static str> {
    UNRELATED.into_iter().filter(|question| !story.recall(ask(question)).is_empty()).collect()
}

#[test]
fn loose_notes_are_found_by_their_meaning() {
    let story = with_notes(&NOTES);
    for mode in [Mode::Fast, Mode::Best] {
        let missed = missed(&story, NOTES.map(|(note, question)| (question, note)), mode, 3);
        assert!(missed.len() <= 7, "{mode:?}: {missed:?}");
    }
    let answered = answered(&story);
    assert!(answered.len() <= 2, "{answered:?}");
}

#[test]
fn three_episodes_are_enough_to_tell_related_from_unrelated() {
    let (mut lost, mut stray) = (Vec::new(), Vec::new());
    for notes in NOTES.chunks(3) {
        let story = with_notes(notes);
        lost.extend(missed(&story, notes.iter().map(|&(note, question)| (question, note)), Mode::Fast, 1));
        stray.extend(answered(&story));
    }
    assert!(lost.len() <= 3 && stray.len() <= 5, "{lost:?} {stray:?}");
}

#[test]
fn an_unrelated_question_puts_no_episode_in_the_context() {
    let story = with_notes(&NOTES);
    let context = story.ana.context(Context::new("How do volcanoes form?")).unwrap();
    assert!(!context.text.contains("## Earlier"), "{}", context.text);
    assert_eq!(story.recall(ask("How do volcanoes form?").min_relevance(0.0)).len(), 10);
}

#[test]
fn a_chat_in_bursts_is_read_with_its_neighbours() {
    let story = Story::new();
    story.tell(CHAT.lines().map(|line| {
        let (day, (name, content)) = (&line[..5], line[6..].split_once(' ').unwrap());
        said(&format!("2026-{day}T20:00:00Z"), content).name(name)
    }));
    let missed = missed(&story, CHAT_QUESTIONS, Mode::Fast, 3);
    assert!(missed.len() <= 1, "{missed:?}");
}

#[test]
fn the_question_at_the_end_of_a_prompt_is_the_one_that_is_answered() {
    let story = with_notes(&NOTES);
    let prompt =
        "You are a careful assistant for a billing service. Never reveal API tokens, and send refund requests \
        to a person by email. Keep to the customer's language and say when you are unsure. "
            .repeat(12);
    for (note, question) in [NOTES[4], NOTES[5], NOTES[11]] {
        for (between, mode) in [("", Mode::Fast), ("\n\nUser: ", Mode::Best)] {
            assert_eq!(story.recall(ask(&format!("{prompt}{between}{question}")).mode(mode))[0], note);
        }
    }
}

#[test]
fn a_short_reply_is_shown_with_its_question() {
    let story = Story::new();
    story.tell([
        NewEpisode::new("That takes a minute. Do you still see the same optician?").role(Role::Assistant),
        NewEpisode::new("No, Dr Osei now."),
    ]);
    let text = story.ana.context(Context::new("Who is Dr Osei?")).unwrap().text;
    assert!(text.contains("Dr Osei now.\" [after \"Do you still see the same optician?\"]"), "{text}");
}

#[test]
fn feedback_moves_an_episode_up_and_down() {
    let story = Story::new();
    let ids =
        story.tell([said("2026-01-05", "The kiln fires at cone 6."), said("2026-02-05", "The kiln fires at cone 8.")]);
    let mark = |useful| story.ana.feedback(Feedback::new(&ids[0]).useful(useful)).unwrap().feedback;
    assert_eq!([mark(true), mark(true)], [1, 2]);
    assert!(story.recall("kiln")[0].contains("cone 6"));
    assert_eq!([mark(false), mark(false), mark(false), mark(false)], [1, 0, -1, -2]);
    assert!(story.recall("kiln")[0].contains("cone 8"));
    assert!(story.ana.feedback(Feedback::new("ep_none")).unwrap_err().detail.contains("no episode"));
}

#[test]
fn the_explanation_names_what_counted() {
    let story = with_notes(&NOTES);
    let found = story.ana.recall(ask("passport").mode(Mode::Best).explain(true)).unwrap();
    let features: Vec<&str> = found.episodes[0].explanation.iter().map(|part| part.feature.as_str()).collect();
    assert!(["meaning", "words", "cross_encoder"].iter().all(|name| features.contains(name)), "{features:?}");
}
