//! An mbox, or one message as a `.eml` file. Only what each sender wrote is kept: no quoted replies, and no signatures.

use std::io::{BufReader, Cursor, Read};
use std::sync::LazyLock;

use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{HeaderValue, Message, MessageParser, PartType};
use regex::Regex;
use retentio::{NewEpisode, Result};
use retentio_core::{id, limits};

use crate::Format;
use crate::loader::Loader;
use crate::source::{Member, unreadable};
use crate::text::as_shown;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// "On Monday, Ana wrote:", which may be wrapped, in the commoner languages.
static ATTRIBUTION: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev";
    pattern(&format!(r"(?m)^(?:On|Am|Le|El|Em|Il|Op|Den) [^\n]*\d[^\n]*(?:\n[^\n>]*)?\b(?:{verbs})\b[^\n]*: *$"))
});
/// All that follows one of these is a signature, or an earlier message.
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?mi)^(?:-- ?|_{10,}|-{2,} ?(?:original message|forwarded message|ursprüngliche nachricht) ?-{2,}",
        r"|begin forwarded message:|sent from my [\w ]{2,30}|get outlook for .*",
        r"|\*?(?:from|von|de) ?:\*? .*\n\*?(?:sent|date|gesendet|envoyé|enviado) ?:.*) *$"
    ))
});
static FAREWELL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?mi)^(?:(?:best|kind|warm|warmest) (?:regards|wishes)|regards|best|cheers|sincerely|yours \w+|all the best",
        r"|(?:many )?thanks(?: again)?|thank you|(?:mit freundlichen|viele|beste) grü(?:ß|ss)en?|cordialement|saludos)[,.!]? *$"
    ))
});
/// What follows a farewell is a signature if it has no more lines than this, and no sentence.
const SIGNATURE_LINES: usize = 8;
const SENTENCE_WORDS: usize = 5;
/// Where HTML mail begins to quote.
static HTML_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)<blockquote|<div[^>]*(?:gmail_quote|gmail_signature|divRplyFwdMsg)"#));

/// Whether a file opens with a block of headers that only mail has.
pub(crate) fn is_mail(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(opening(start)).to_lowercase();
    let lines = text.lines().skip(usize::from(text.starts_with("from ")));
    let headers = lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with([' ', '\t']));
    let names: Vec<&str> =
        headers.map_while(|line| Some(line.split_once(':')?.0).filter(|it| !it.contains(' '))).collect();
    names.contains(&"from") && ["date", "subject", "message-id", "to"].iter().any(|name| names.contains(name))
}

fn opening(start: &[u8]) -> &[u8] {
    start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).trim_ascii_start()
}

pub(crate) fn read(member: &mut Member<'_>, loader: &mut Loader<'_>) -> Result<()> {
    loader.found(Format::Mail);
    let (mut input, mut start) = (member.raw()?, Vec::new());
    input.by_ref().take(1_024).read_to_end(&mut start).map_err(unreadable)?;
    let is_mbox = opening(&start).starts_with(b"From ");
    let mut input = BufReader::new(Cursor::new(opening(&start)).chain(input));
    if !is_mbox {
        let mut bytes = Vec::new();
        input.by_ref().take(limits::RECORD_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        limits::at_most("the message", bytes.len(), limits::RECORD_BYTES, "bytes")?;
        return store(&bytes, "the message", loader);
    }
    let messages = (1..).zip(MessageIterator::new(input));
    messages
        .into_iter()
        .try_for_each(|(at, it)| store(it.map_err(unreadable)?.contents(), &format!("message {at}"), loader))
}

fn store(bytes: &[u8], place: &str, loader: &mut Loader<'_>) -> Result<()> {
    let message = MessageParser::default().parse(bytes);
    let Some((message, sender)) = message.as_ref().and_then(|it| Some((it, it.from()?.first()?))) else {
        loader.skip(
            place,
            "it has no `From` header; if a line of the message before starts with \"From \", put `>` before it",
        );
        return Ok(());
    };
    loader.leave_out("attachments", message.attachment_count());
    let text = own_words(&as_shown(&body(message)).replace("\r\n", "\n"));
    let (subject, thread) = (message.subject().unwrap_or_default().trim(), message.thread_name().unwrap_or_default());
    // A reply's subject is another's words.
    let text = if subject == thread.trim() { format!("{subject}\n\n{text}") } else { text };
    if text.trim().is_empty() {
        loader.leave_out("messages with no words of their own", 1);
        return Ok(());
    }
    let mut episode = NewEpisode::new(text.trim()).kind("email");
    let time = message.date().filter(|date| date.is_valid()).and_then(|date| date.to_rfc3339().parse().ok());
    if time.is_none() {
        loader.warn("mail with no date that can be read is dated now");
    }
    (episode.name, episode.speaker_id) = (sender.name().map(str::to_owned), sender.address().map(str::to_lowercase));
    let first = |ids: &HeaderValue<'_>| Some(ids.as_text_list()?.first()?.to_string());
    let root = first(message.references()).or_else(|| first(message.in_reply_to()));
    let root = root.as_deref().or(message.message_id()).unwrap_or(thread);
    (episode.time, episode.session) = (time, Some(id::derived("thread", &[root])));
    episode.external_id = message.message_id().map(|id| id::derived("mail", &[id]));
    episode.metadata.extend((!thread.is_empty()).then(|| ("title".to_owned(), thread.into())));
    loader.revisable(None, place, episode)
}

fn body(message: &Message<'_>) -> String {
    let text_of = |part: &mail_parser::MessagePart<'_>| match &part.body {
        PartType::Text(text) => text.to_string(),
        PartType::Html(html) => {
            let own = &html[..HTML_QUOTE.find(html).map_or(html.len(), |quote| quote.start())];
            mail_parser::decoders::html::html_to_text(&own.replace("</div>", "<br></div>"))
        }
        _ => String::new(),
    };
    message.text_bodies().map(text_of).collect::<Vec<_>>().join("\n")
}

fn own_words(body: &str) -> String {
    // With no quoted line under it, all that follows an attribution is the earlier message.
    let unquoted = ATTRIBUTION.find_iter(body).find(|it| !body[it.end()..].trim_start().starts_with('>'));
    let end = END.find(body).into_iter().chain(unquoted).map(|it| it.start()).min().unwrap_or(body.len());
    let body = ATTRIBUTION.replace_all(&body[..end], "");
    let own = body.lines().filter(|line| !line.starts_with('>')).map(str::trim_end).collect::<Vec<_>>().join("\n");
    let is_signature = |rest: &str| {
        let lines: Vec<&str> = rest.lines().filter(|line| !line.is_empty()).collect();
        let is_sentence = |line: &&str| line.ends_with(['.', '?', '!']) && line.split(' ').count() >= SENTENCE_WORDS;
        lines.len() <= SIGNATURE_LINES && !lines.iter().any(is_sentence)
    };
    let farewell = FAREWELL.find_iter(own.trim_start()).last().filter(|it| it.start() > 0);
    let own = own.trim_start();
    let end = farewell.filter(|it| is_signature(&own[it.end()..])).map_or(own.len(), |it| it.start());
    own[..end]
        .split("\n\n")
        .map(|it| it.trim_matches('\n'))
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}
