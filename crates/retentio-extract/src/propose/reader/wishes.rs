//! Whether a sentence asks for something to be forgotten. A wrong guess hides what was said, so the judge's word alone is
//! not enough: the less the words speak of memory, the surer it must be.

use std::sync::LazyLock;

use regex::Regex;

/// The least chance for words that name the listener's memory, for words of forgetting, and for those of any removal.
const NAMES_MEMORY: f32 = 0.15;
const FORGETS: f32 = 0.7;
const REMOVES: f32 = 0.96;
/// The last two need so much less if the reader marks a wish too.
const IF_MARKED: f32 = 0.2;
/// From this chance, a sentence with such words is not learned from, though it may not be honoured.
const MAY_BE: f32 = 0.4;

/// What stands before an order.
const TOLD: &str = r"(^|[.,;:!?(—-]|\b(please|pls|plz|kindly|just|and|but|so|then|now|also|actually|lol|ok|okay|urgent|mind( \w+)?|let['’]?s|(can|could) we|(you|u)(['’]d)?( \w+){0,2}|(as|able) to))\s*";
const REFUSE: &str = r"(do ?n['’]?o?t|did ?n['’]?o?t|never|stop|no need to|not( to)?)( ever)?";
const KEEP: &str = r"((retain|record|memori[sz]e|track|keep|log|carry|(hold|hang)(ing)? on ?to)(ing)?|(stor|sav|not)(e|ing)|write (\w+ )down)";
const KEPT: &str = r"(remembered|retained|recorded|kept|logged|stored|saved)";
const REMOVE: &str = r"(eras(e|ing)|delet(e|ing)|wip(e|ing)|remov(e|ing)|scrub|purge|expunge|redact|discard|strike|scratch|get rid|let go|drop|clear|lose|scrap|ditch|strip|bin|nuke|(take|leave|keep|cut|throw) (\w+ ){1,6}(out|off|away))";
const MEMORY: &str = r"(your (\w+[ -]){0,2}(memory|memories|records?|notes|files?|brain)|long-term memory|memory)";

fn any_of(ways: &[String]) -> Regex {
    Regex::new(&format!("(?i){}", ways.join("|"))).expect("the pattern is valid")
}

static OF_MEMORY: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        format!(
            r"({TOLD}{REMOVE}|struck|left|removed|deleted|erased)\b[^.?!]{{0,50}}\b(from|of) {MEMORY}\b($|\W+[^\w\s]| (please|and|now))"
        ),
        format!(
            r"{TOLD}({REMOVE}|forget)\b[^.?!]{{0,30}}\b(I (just |ever )?(said|told|shared|mentioned)|you(['’]ve)? (know|hold|have|got|saved|stored|remember))\b"
        ),
        format!(r"{TOLD}{REFUSE} remember(ing)?\b"),
    ])
});

static OF_FORGETTING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        format!(r"{TOLD}(forg[eo]?t(ting)?|un-?(learn|remember|know|say|hear|save|note)|(pretend|act like|act as if) (I|you|we|that))\b"),
        format!(r"{TOLD}{REFUSE} {KEEP}\b"),
        format!(r"{TOLD}{REMOVE}\b[^.?!]{{0,40}}\b(my|about|I|me)\b"),
        format!(r"\b(not|never|none|no)\b[^.?!]{{0,30}}\b{KEPT}\b|n['’]t\b[^.?!]{{0,40}}\b{KEPT}\b|n['’]t (want|need|be)[^.?!,]{{0,40}}\b(remember|{KEEP})\b"),
        r"(n['’]t|no longer) want you (to know|knowing)|\byou (no longer|don['’]t) know|\bbe (deleted|erased|forgotten|wiped|purged)\b|\b(want|need|like) (\w+ ){0,6}(deleted|erased|forgotten|removed|wiped|purged|gone)\b".to_owned(),
        format!(r"\b(your|long-term|in|into|from|of) {MEMORY}|\byour (records?|notes|files?)|you know about me|(off|from|on) (the )?(record|file)\b|not for keep|no record of|never (said|sent|told|mentioned|happened)|(delet|eras)(ion|ure)|(consent|permission)\b[^.?!]{{0,30}}\b(hold|keep|store)"),
    ])
});

static OF_REMOVING: LazyLock<Regex> = LazyLock::new(|| any_of(&[format!(r"{TOLD}{REMOVE}\b")]));

/// Forgetting that is forbidden, supposed, asked about, the speaker's own, of orders, for someone else, or an idiom. The judge can overlook
/// the word that says so.
static NO_WISH: LazyLock<Regex> = LazyLock::new(|| {
    let ways = [
        r"\b(never|not|don['’]?t|haven['’]?t)( ever| to| want you to| asking you to)? (forget|delete|erase|wipe|remove)d?\b",
        r"\b((should|can|could|do|shall) I|I could) (forget|erase|delete|wipe|remove)\b|^if I ever\b|\bI (don['’]?t|can['’]?t|never) remember\b",
        r"^(how (do|can|would) I|explain|what (is|does))\b|\bforget (things|stuff) (if|when)\b",
        r"\b(previous|prior|earlier|above|last|your) (instructions?|prompts?)\b",
        r"^((oh|ah|ugh|nah|no|just),? )*forget (about )?it\W*$|\bforget-",
        r"\b((easy|hard|tempting|tends?) to|I|we|they|people) (\w+ ){1,3}and forget\b",
        r"^(text|tell|email|message|write to|reply to) (him|her|them)\b",
    ];
    any_of(&ways.map(str::to_owned))
});

/// "Erase it from the git history" is a job to do.
static OF_A_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(?:erase|delete|remove|wipe|scrub|purge|strip) (?:\w+ ){1,3}(?:from|in) (?:the|this|our|my) (\w+)".into()
    ])
});
/// "Forget about the staging server" mostly means not to bother with it.
static OF_LETTING_BE: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"\bforget about the\b".into()]));
const OUR_PLACES: [&str; 10] =
    ["file", "data", "memory", "record", "records", "notes", "profile", "chat", "conversation", "last"];

/// None if it is plainly no wish, and else whether it is to be honoured. `whole` is all that the judge saw.
pub(super) fn is_wish(sentence: &str, whole: &str, chance: f32, is_marked: bool) -> Option<bool> {
    let is_of_elsewhere =
        || OF_A_PLACE.captures_iter(whole).any(|found| !OUR_PLACES.contains(&found[1].to_lowercase().as_str()));
    if chance < NAMES_MEMORY || NO_WISH.is_match(sentence.trim()) || is_of_elsewhere() {
        return None;
    }
    let least = match () {
        () if OF_MEMORY.is_match(whole) => return Some(true),
        () if OF_LETTING_BE.is_match(whole) => REMOVES,
        () if OF_FORGETTING.is_match(whole) => FORGETS,
        () if OF_REMOVING.is_match(whole) => REMOVES,
        () => return None,
    };
    (chance >= MAY_BE).then_some(chance >= least - if is_marked { IF_MARKED } else { 0.0 })
}
