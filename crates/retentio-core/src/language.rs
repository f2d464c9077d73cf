//! Which language a text in the Latin script is in, and how long a text is in any script.
//!
//! Common words vote, since they tell in a short turn, where counting letters does not. Letters decide a tie.

use std::sync::LazyLock;

use foldhash::HashMap;
use whatlang::Detector;
pub use whatlang::Lang;

const WORDS_SAMPLED: usize = 40;
const LONGEST_COMMON_WORD: usize = 12;

/// Each has a Snowball stemmer.
const COMMON_WORDS: [(Lang, &str); 14] = [
    (
        Lang::Eng,
        "the and you your my it its that this these with have has what when where which who how why to of for are were be \
         been not but they their she his him our from about would could should can just like there did does will thanks \
         please yes i'm it's don't i've",
    ),
    (
        Lang::Deu,
        "ich bin nach und ist nicht ein eine einen einem der das dem den mein meine meinen habe hab wir mit auf für aus bei \
         sehr zu zum zur im vom von auch noch sind wie wo wann kein keine seit bis wohne wohnt arbeite heiße guten danke \
         bitte hier mir mich du es",
    ),
    (
        Lang::Spa,
        "el los las la una un es que qué mi mis muy con por para tengo vivo gusta estoy soy en de y del al pero como se lo \
         su yo hace desde hasta hola dos tres llamo gracias trabajo está",
    ),
    (
        Lang::Fra,
        "je suis le les la une un est et pas mon ma mes nous avec dans pour de du des au aux très vous que qui il elle à en \
         ce cette sur mais depuis j'ai j'aime j'habite c'est bonjour merci",
    ),
    (
        Lang::Por,
        "eu sou um uma não meu minha com em na nas dos das da de que para pra por os ao é mas você estou tenho moro gosto \
         desde até há olá obrigado obrigada trabalho está",
    ),
    (
        Lang::Ita,
        "sono io il la le un una che di non ho mio mia per della del con è gli sul nel abito piace chiamo lavoro anni",
    ),
    (Lang::Nld, "ik ben het de een niet mijn van heb naar woon en op dat zijn voor ook maar wij je er"),
    (Lang::Swe, "jag är och inte att har på en ett det som med för min till bor av"),
    (Lang::Dan, "jeg er og ikke har på en et det som med min til bor af mig hvad"),
    (Lang::Nob, "jeg er og ikke har på en et det som med min til bor av meg hva"),
    (Lang::Fin, "olen minä ja ei että minun mutta oli ovat kun myös mitä asun minulla"),
    (Lang::Hun, "és az egy nem hogy vagyok van én volt meg már csak nekem"),
    (Lang::Ron, "și în sunt este nu cu pe un de la mea meu să că pentru din"),
    (Lang::Tur, "bir ve çok benim bu için ile değil ama ben var yok da de"),
];

/// For each word, a bit for each language that has it.
static VOTERS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
    let mut voters = HashMap::default();
    for (place, (_, words)) in COMMON_WORDS.iter().enumerate() {
        words.split(' ').for_each(|word| *voters.entry(word).or_default() |= 1 << place);
    }
    voters
});

/// The languages other than English that [`guess`] can give.
pub fn others() -> impl Iterator<Item = Lang> {
    COMMON_WORDS[1..].iter().map(|(language, _)| *language)
}

/// None for English, and where nothing speaks for another language. Each of `hints` is one more vote.
pub fn guess(text: &str, hints: &[Lang]) -> Option<Lang> {
    let mut votes = COMMON_WORDS.map(|(language, _)| hints.iter().filter(|hint| **hint == language).count());
    let words = text.split(|it: char| !it.is_alphabetic() && it != '\'').filter(|word| !word.is_empty());
    let (mut lower, mut sample, mut has_accent) = (String::new(), String::new(), false);
    for word in words.take(WORDS_SAMPLED) {
        sample.extend([word, " "]);
        has_accent |= word.contains(|letter| ('\u{c0}'..='\u{24f}').contains(&letter));
        if word.len() <= LONGEST_COMMON_WORD {
            lower.clear();
            lower.extend(word.chars().flat_map(char::to_lowercase));
            let languages = VOTERS.get(lower.as_str()).copied().unwrap_or_default();
            votes.iter_mut().enumerate().for_each(|(place, count)| *count += usize::from(languages >> place & 1));
        }
    }
    let most = votes.into_iter().max().unwrap_or_default();
    if votes[0] == most && (most > 0 || !has_accent) {
        return None;
    }
    let leaders = COMMON_WORDS.iter().zip(votes).filter(|(_, count)| *count == most);
    match leaders.map(|((language, _), _)| *language).collect::<Vec<_>>() {
        leaders if leaders.len() == 1 => Some(leaders[0]),
        leaders => Detector::with_allowlist(leaders).detect_lang(&sample).filter(|it| others().any(|own| own == *it)),
    }
}

/// Whether a letter is of a script with no spaces between words: Thai, Lao, Chinese or Japanese.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}')
}

/// Two letters of a script with no spaces count as a word.
pub fn count_words(text: &str) -> usize {
    let length = |word: &str| (word.chars().filter(|&letter| is_unspaced(letter)).count() / 2).max(1);
    text.split_whitespace().map(length).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_turn_shows_its_language() {
        for (text, language) in [
            ("Ich habe zwei Katzen", Some(Lang::Deu)),
            ("tengo dos gatos", Some(Lang::Spa)),
            ("On a vendu la maison et le bateau", Some(Lang::Fra)),
            ("Comprei uma casa", Some(Lang::Por)),
            ("We had a crème brûlée at the Café de Flore, and it was good", None),
            ("Sounds great", None),
            ("У меня встреча", None),
        ] {
            assert_eq!(guess(text, &[]), language, "{text}");
        }
    }
}
