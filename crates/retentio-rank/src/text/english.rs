//! What the ranker knows of English.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

const STOP_WORDS: &str = "a about above after again against all also am an and any are arent as at be because been \
    before being below between both but by can cant could couldnt did didnt do does doesnt doing done dont down during \
    each few for from further get gets getting got had hadnt has hasnt have havent having he her here hers herself him himself his how i if \
    in into is isnt it its itself just many may me might mine more most much must my myself no nor not now of off on \
    once only or other our ours ourselves out over own please same shall she should shouldnt so some such than that the their \
    theirs them themselves then there these they this those through to too under until up us very was wasnt we were \
    werent what when where which while who whom whose why will with wont would wouldnt you your yours yourself";

const VAGUE: &str = "advice anything ask asked discuss discussed happen happened help idea ideas mention mentioned \
    remember remind said say something suggestions talk talked talking tell thanks think thoughts tips told user";

/// A question says "did she buy" of a message that says "bought", and no stemmer joins the two.
const IRREGULAR: &str = "become became, begin began begun, break broke broken, bring brought, build built, buy bought, \
    catch caught, child children, choose chose chosen, come came, dig dug, draw drew drawn, drink drank drunk, \
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, \
    foot feet, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes, \
    grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, \
    learn learnt, leave left, lend lent, lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid, \
    ride rode ridden, run ran, say said, see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, \
    sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, \
    stick stuck, swim swam swum, take took taken, teach taught, tell told, think thought, throw threw thrown, \
    tooth teeth, understand understood, wake woke woken, wear wore worn, wife wives, win won, woman women, \
    write wrote written";

pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.contains(word)
}

/// Whether a word says nothing of the subject, as none in "What did we talk about?" or "Any ideas?" does.
pub fn is_vague(word: &str) -> bool {
    is_stop_word(word) || VAGUE.split(' ').any(|vague| vague == word)
}

pub fn is_negation(word: &str) -> bool {
    matches!(word, "no" | "not" | "never") || (word.ends_with("nt") && is_stop_word(word))
}

pub fn regular_form(word: &str) -> &str {
    static FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let families = IRREGULAR.split(", ").filter_map(|family| family.split_once(' '));
        families.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    FORMS.get(word).copied().unwrap_or(word)
}
