//! Tells English from other languages, leaning to English when a text is too short to say.

use super::lexicon::{self, Tag, Vocabulary};

const WORDS_SAMPLED: usize = 80;
/// Common words of other languages in the Latin script that are not words of English.
const FOREIGN: &str = "\
    ich bin nach und ist nicht ein eine einen der das mein meine habe wir mit auf für wohne aus bei sehr mag je \
    suis les une est et pas mon ma nous avec dans pour du des aux très vous j'ai j'aime j'habite c'est le au soy \
    el los las una es que mi muy con por para tengo vivo gusta estoy en de la y del sono io il che di non ho mio \
    mia per della abito piace eu sou um uma não meu minha com em moro gosto tenho ik ben het een niet mijn van heb \
    naar woon jag är och inte att har jeg ikke og på bor jestem nie się mam jest mieszkam bir ve çok benim saya \
    dan yang tidak tinggal aku tôi là của olen minä ja hola dos tres llamo gracias trabajo bonjour merci guten \
    danke heiße arbeite wohnt chiamo lavoro anni olá obrigado trabalho da zu";
/// English words that are common in other languages too, and so show nothing.
const SHARED: &str = "a an am as do in me no on so was die";

/// Whether the text is in some other language.
pub fn is_foreign(text: &str) -> bool {
    let prose = text.split_whitespace().filter(|word| !word.contains("://"));
    let pieces = prose.flat_map(|word| word.split(|character: char| !character.is_alphabetic() && character != '\''));
    let words: Vec<&str> = pieces.filter(|word| !word.is_empty()).take(WORDS_SAMPLED).collect();
    let (mut english, mut foreign, mut other_script) = (0, 0, 0);
    let is_capitalised = |word: &&str| word.starts_with(char::is_uppercase);
    let is_in = |list: &str, word: &str| list.split_ascii_whitespace().any(|listed| listed == word);
    for (index, written) in words.iter().enumerate() {
        let word = written.to_lowercase();
        let entry = lexicon::look_up(word.split('\'').next().unwrap_or_default(), &Vocabulary::default());
        let may_be_name = is_capitalised(written) && (index > 0 || words.len() > 1 && words.iter().all(is_capitalised));
        let is_elided = ["j'", "l'", "d'", "m'", "qu'", "c'", "n'"].iter().any(|start| word.starts_with(start));
        if word.chars().any(|letter| letter > '\u{24f}' && !('\u{1e00}'..='\u{1eff}').contains(&letter)) {
            // Scripts without spaces put a whole clause in one "word".
            other_script += 1 + word.chars().filter(|letter| *letter >= '\u{e00}').count() / 2;
        } else if entry.known && entry.tag != Tag::Name {
            english += usize::from(!is_in(SHARED, &word));
        } else if !may_be_name && (!word.is_ascii() || is_elided || is_in(FOREIGN, &word)) {
            foreign += 1;
        }
    }
    if other_script > 2 * english || foreign > english && (foreign >= 2 || (2..=6).contains(&words.len())) {
        return true;
    }
    let is_other = |guess: whatlang::Info| guess.lang() != whatlang::Lang::Eng && (guess.is_reliable() || foreign > 0);
    words.len() >= 5 && english * 6 < words.len() && whatlang::detect(&words.join(" ")).is_some_and(is_other)
}
