//! Cuts a turn into the windows of tokens that the encoder reads, as `reader/training/windows.py` does in training.

use std::ops::Range;

use retentio_core::marks::Shown;
use retentio_core::{Result, Role};

use crate::local::tokens::{Piece, Sequence, Tokenizer};

/// In tokens: how much is read at once, and how much is shown beside it of the turn before, the opening and the close.
const WINDOW: usize = 160;
const BEFORE: usize = 32;
const OPENING: usize = 24;
const CLOSING: usize = 16;
/// More than enough of the turn before to give its last tokens.
const BEFORE_BYTES: usize = 16 * BEFORE;

#[derive(Debug, Clone, Default)]
pub struct Token {
    id: u32,
    /// Empty for a marker.
    pub bytes: Range<usize>,
    capital: bool,
    pub starts_line: bool,
    pub starts_word: bool,
    pub starts_sentence: bool,
    pub in_before: bool,
}

/// A marker, the context, a marker, the tokens that are read, and a marker.
pub struct Window {
    pub tokens: Vec<Token>,
    /// Where the tokens that are read begin.
    pub first: usize,
    role: Role,
}

impl Window {
    /// The encoder's words have no case and no line breaks, so a token's type tells of those, and of the role.
    pub fn sequence(&self) -> Sequence {
        let role = match self.role {
            Role::User => 0,
            Role::Assistant => 2,
            _ => 1,
        };
        let kind = |(at, token): (usize, &Token)| {
            role * 8 + u8::from(at >= self.first) * 4 + u8::from(token.capital) * 2 + u8::from(token.starts_line)
        };
        Sequence {
            ids: self.tokens.iter().map(|token| token.id).collect(),
            types: self.tokens.iter().enumerate().map(kind).collect(),
        }
    }
}

/// Each window of a long turn also sees its opening and its close, which say whether it is a pasted text.
pub fn windows(tokenizer: &Tokenizer, shown: &Shown<'_>) -> Result<Vec<Window>> {
    let [opening, separator] = tokenizer.markers().map(|id| [Token { id, ..Token::default() }]);
    let tokens = tokens_of(tokenizer, shown.text, 0, false)?;
    let near_its_end = shown.before.floor_char_boundary(shown.before.len().saturating_sub(BEFORE_BYTES));
    let before = tokens_of(tokenizer, shown.before, near_its_end, true)?;
    let (mut windows, mut start) = (Vec::new(), 0);
    while start < tokens.len() {
        let end = cut(&tokens, start);
        let earlier = if start == 0 { &before[before.len().saturating_sub(BEFORE)..] } else { &tokens[..OPENING] };
        let later = &tokens[end.max(tokens.len().saturating_sub(CLOSING))..];
        windows.push(Window {
            tokens: [&opening, earlier, later, &separator, &tokens[start..end], &separator].concat(),
            first: earlier.len() + later.len() + 2,
            role: shown.role,
        });
        start = end;
    }
    Ok(windows)
}

fn tokens_of(tokenizer: &Tokenizer, text: &str, from: usize, in_before: bool) -> Result<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::new();
    for Piece { id, bytes, starts_word } in tokenizer.pieces(text, from)? {
        let last = tokens.last().map_or(bytes.start..bytes.start, |last| last.bytes.clone());
        // One character can give several tokens, which then have the same bytes.
        let gap = text.get(last.end..bytes.start).unwrap_or_default();
        let starts_line = gap.contains('\n');
        let follows_a_stop = match &text[last] {
            "." | "!" | "?" => !gap.is_empty(),
            last => matches!(last, "。" | "！" | "？"),
        };
        let starts_sentence = starts_line || follows_a_stop;
        let capital = text[bytes.start..].starts_with(char::is_uppercase);
        tokens.push(Token { id, bytes, capital, starts_line, starts_word, starts_sentence, in_before });
    }
    Ok(tokens)
}

/// Where the window from `start` ends: before a sentence if it can, else before a word.
fn cut(tokens: &[Token], start: usize) -> usize {
    if tokens.len() - start <= WINDOW {
        return tokens.len();
    }
    let last =
        |is_wanted: fn(&Token) -> bool| (start + WINDOW / 3 + 1..=start + WINDOW).rfind(|&at| is_wanted(&tokens[at]));
    last(|token| token.starts_sentence).or_else(|| last(|token| token.starts_word)).unwrap_or(start + WINDOW)
}
