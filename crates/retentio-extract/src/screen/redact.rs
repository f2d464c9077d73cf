//! Takes credentials out of text before it is stored.
//!
//! A secret is known by its own shape (a vendor's prefix, a PEM block, a card number) or by what introduces it (a URL's
//! user, an assignment, "my password is"). A bare random string with neither is left alone: ids and hashes look the same.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use leakguard::{Kind, Redactor};
use regex::Regex;

use crate::english::lexicon;

/// What stands where a secret was.
pub const MARK: &str = "[redacted]";

/// Endings of field names that hold a secret, in lower case and without separators.
const SECRET_NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "accountkey",
    "token",
    "authorization",
    "credential",
    "credentials",
    "cardnumber",
    "cvv",
    "pinnumber",
    "passwort",
    "kennwort",
    "cvc",
];
/// Tokens that are not credentials.
const HARMLESS_NAMES: &[&str] = &["pagetoken", "nexttoken", "maxtoken", "eostoken", "bostoken", "padtoken", "pertoken"];

/// What people say of a password. Any other word that ends the clause may be the password itself.
const DESCRIPTIONS: &str = "bad blank broken complex correct different easy empty fine forgotten good gone hard hidden \
    incorrect insecure invalid long lost mandatory necessary null okay optional private random ready reset right safe same \
    secure short simple stale stolen str string strong temporary terrible unique unknown unsafe valid visible weak wrong";

/// What follows "my password is" in other languages, when it is not the password.
const DESCRIPTIONS_ABROAD: &[&str] = &[
    "falsch",
    "nicht",
    "abgelaufen",
    "sicher",
    "incorrecta",
    "incorrect",
    "incorreta",
    "errada",
    "errata",
    "trop",
    "demasiado",
    "muito",
    "niet",
    "verkeerd",
];

/// One way to find secrets. The first group of `pattern` that took part is the secret.
struct Rule {
    /// The pattern is compiled and run only on text that has one of these, in lower case and between bars.
    triggers: &'static str,
    pattern: &'static str,
    /// Given the text before the secret within the match, and the secret.
    confirms: fn(&str, &str) -> bool,
    compiled: OnceLock<Regex>,
}

const fn rule(triggers: &'static str, pattern: &'static str, confirms: fn(&str, &str) -> bool) -> Rule {
    Rule { triggers, pattern, confirms, compiled: OnceLock::new() }
}

/// Keys in their vendors' exact formats. The library knows fewer prefixes than the rule below, and nothing spoken.
static VENDORS: LazyLock<Redactor> = LazyLock::new(|| {
    use Kind::*;
    let kinds =
        [AwsAccessKey, DiscordToken, GitHubToken, GoogleApiKey, Jwt, OpenAiKey, SlackToken, StripeKey, TelegramToken];
    Redactor::only(&kinds)
});

static RULES: [Rule; 9] = [
    // A PEM block, even one that was cut short or has its line breaks escaped.
    rule(
        "private key",
        concat!(
            r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----",
            r"(?:(?:[ \t\r\n]|\\[rn])*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version): [!-~]+))*",
            r"(?:[A-Za-z0-9+/=\\ \t\r\n]{0,40}-----END [A-Z ]*-----)?)",
        ),
        |_, _| true,
    ),
    // A key with a vendor's prefix, or a JWT.
    rule(
        "_|sk-|glpat-|xox|xapp-|akia|asia|aiza|ya29.|pypi-|sg.|xai-|eyj|hooks.slack",
        concat!(
            r"(?-u:\b)((?:sk-|[sr]k_(?:live|test)_|gsk_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|AIza|ya29\.",
            r"|hf_|npm_|pypi-|whsec_|shpat_|dop_v1_|xai-)[A-Za-z0-9_-]{16,}",
            r"|A[KS]IA[A-Z0-9]{16}|(?:SG\.|eyJ)[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{16,})",
            r"|hooks\.slack\.com/services/([A-Za-z0-9/]{20,})",
        ),
        |_, secret| looks_random(secret),
    ),
    // The password in a URL.
    rule("://", r"://[^ \t\r\n:/@]*:([^ \t\r\n/]+)@", |_, secret| !is_placeholder(secret)),
    rule("bearer |basic ", r"(?i-u:bearer|authorization: basic) +([A-Za-z0-9._~+/=-]{12,})", |_, secret| {
        looks_random(secret)
    }),
    // `name = value`
    rule(
        "pass|pw|secret|key|token|credential|cvv|cvc",
        concat!(
            r"[A-Za-z0-9_-]*(?i-u:pass(?:word|wd|phrase|code)?|pwd?|secret|key|token|credentials?|cv[vc])",
            r#"["']?[ \t]*(?::=|=>|[:=])[ \t]*"#,
            r#"(?:"([^"\r\n]{1,200})"|'([^'\r\n]{1,200})'|([^ \t\r\n"'&,;]+))"#,
        ),
        is_assigned_secret,
    ),
    // "My password is ...". The fourth group takes part when the value ends its clause.
    rule(
        "pass|pin |pin:|key|token|secret",
        concat!(
            r"(?i-u:\b(?:password|passphrase|passcode|pin(?: code| number)?|(?:api|access|secret) (?:key|token)",
            r"|token|secret)(?: (?:for|to|on|of)(?: [a-z0-9.@'-]+){1,3}?)?(?: is| was|'s| to|:)(?: now| still)?:?) +",
            r#"(?:"([^"\r\n]{1,200})"|'([^'\r\n]{1,200})'|([^ \t\r\n]*[^ \t\r\n.,;?)])([.,;]|[ \t]*(?:\n|$))?)"#,
        ),
        is_spoken_secret,
    ),
    // A passphrase of several words runs to the end of its clause.
    rule(
        "pass|phrase",
        concat!(
            r"(?i-u:\b(?:pass(?:word| ?phrase)|(?:seed|recovery|secret|backup) phrase)(?: (?:for|to|on|of)",
            r"(?: [a-z0-9.@'-]+){1,3}?)?(?: is| was|'s|:)(?: now| still)?:?) +",
            r#"([^\s"'.,;?!]+(?: [^\s.,;?!]+){1,23})"#,
        ),
        is_spoken_passphrase,
    ),
    // The same in other languages. Their descriptions are not known, so the value is always taken for the secret.
    rule(
        "passwort|kennwort|contrase|mot de passe|senha|wachtwoord|senord|пароль|密码|パスワード|la password",
        concat!(
            r"(?i:passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|lösenord|пароль|密码|パスワード|la password|mia password)",
            r"(?:(?: [^\s.,;?!]+){0,3}? (?i:ist|lautet|es|est|é|è|is|är|это) +|\s*[:：=—是は]\s*)",
            r"([!-~]*[!-+/-9<=>@-~])",
        ),
        |_, secret| {
            secret.len() >= 4 && !is_placeholder(secret) && !DESCRIPTIONS_ABROAD.contains(&&*secret.to_lowercase())
        },
    ),
    // A password on a command line.
    rule(
        "mysql|mariadb|sshpass|--pass|curl |redis-cli|mongo",
        concat!(
            r#"(?:(?:mysql|mariadb)[^\n|;]{0,200}? -p|(?:sshpass|mongosh)[^\n|;]{0,200}? -p ?|redis-cli[^\n|;]{0,200}? -a "#,
            r#"|curl [^\n|;]{0,200}?(?:-u|--user) ["']?[^\s:]+:|--pass(?:word)? )(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`-][^\s"'`]*))"#,
        ),
        |lead, secret| !is_placeholder(secret) && (!lead.starts_with("--") || looks_random(secret)),
    ),
];

/// Replaces each credential in `text` with [`MARK`], and returns how many there were. A second call finds none.
pub fn credentials(text: &mut String) -> usize {
    let lower = text.to_lowercase();
    let triggered = RULES.iter().filter(|rule| rule.triggers.split('|').any(|trigger| lower.contains(trigger)));
    let mut secrets: Vec<Range<usize>> = triggered.flat_map(|rule| rule.find(text)).chain(card_numbers(text)).collect();
    secrets.extend(
        VENDORS.find(text).into_iter().map(|key| key.start..key.end).filter(|key| looks_random(&text[key.clone()])),
    );
    if secrets.is_empty() {
        return 0;
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut clean, mut copied, mut count) = (String::with_capacity(text.len()), 0, 0);
    for secret in secrets {
        if secret.start >= copied {
            clean.push_str(&text[copied..secret.start]);
            clean.push_str(MARK);
            count += 1;
        }
        copied = copied.max(secret.end);
    }
    clean.push_str(&text[copied..]);
    *text = clean;
    count
}

/// Whether a field of this name, such as `db_password` or `apiKey`, holds a secret.
pub fn is_secret_key(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let joined: String = lower.chars().filter(char::is_ascii_alphanumeric).collect();
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| joined.ends_with(ending));
    let is_abbreviated = matches!(lower.rsplit_once(['_', '-', '.']), Some(("db" | "smtp" | "admin" | "user", "pass")))
        || matches!(lower.rsplit(['_', '-', '.', ' ']).next(), Some("pin" | "otp" | "pw"))
        || name.ends_with("Pin")
        || joined.ends_with("pwd") && name != "PWD" && name != "OLDPWD";
    is_abbreviated || has_ending(SECRET_NAMES) && !has_ending(HARMLESS_NAMES)
}

impl Rule {
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let regex = self.compiled.get_or_init(|| Regex::new(self.pattern).expect("the built-in patterns are valid"));
        let confirmed = regex.captures_iter(text).filter_map(|groups| {
            let secret = groups.iter().skip(1).flatten().next()?;
            let lead = &text[groups.get(0)?.start()..secret.start()];
            let is_new = !secret.as_str().contains(MARK.trim_end_matches(']'));
            let ends_clause = groups.get(4).is_some();
            let is_secret =
                (self.confirms)(lead, secret.as_str()) || ends_clause && is_plain_password(lead, secret.as_str());
            (is_new && is_secret).then(|| secret.range())
        });
        confirmed.collect()
    }
}

/// Not a word or a hyphenated name: it has a digit, or a capital after its start.
fn looks_random(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit()) || value.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
}

/// A variable, a template's hole or a row of stars.
fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| !name.contains(|c: char| c.is_ascii_lowercase()));
    is_variable
        || ["<", "{", "${", "your", "os.env", "process.env", "env."].iter().any(|start| lower.starts_with(start))
        || lower.chars().all(|character| matches!(character, '*' | 'x' | '.' | '='))
}

fn is_assigned_secret(lead: &str, value: &str) -> bool {
    let name = lead.split(['"', '\'', ' ', '\t', ':', '=']).next().unwrap_or_default();
    if !is_secret_key(name) || is_placeholder(value) {
        return false;
    }
    let is_password = name.to_ascii_lowercase().contains("pass");
    if lead.ends_with(['"', '\'']) {
        return is_password || value.len() >= 8 && !value.contains(' ');
    }
    let is_code =
        value.contains(['(', '[', '<']) || value.starts_with("self.") || is_secret_key(value.trim_end_matches(')'));
    let is_setting = lead.ends_with('=') && value.len() >= 4;
    let is_short_code = name.to_ascii_lowercase().starts_with("cv") && value.starts_with(|c: char| c.is_ascii_digit());
    is_short_code || !is_code && (is_setting || value.len() >= 6 && looks_random(value))
}

fn is_spoken_secret(lead: &str, value: &str) -> bool {
    let lead = lead.to_ascii_lowercase();
    if is_placeholder(value) || value.contains(['(', '[']) {
        return false;
    }
    if lead.starts_with("pin") {
        return (4..=8).contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_digit());
    }
    if lead.starts_with("pass") {
        let has_symbol = value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '&', '*', '_']);
        return lead.ends_with(['"', '\'']) || value.len() >= 4 && (looks_random(value) || has_symbol);
    }
    value.len() >= 10 && value.bytes().any(|byte| byte.is_ascii_digit())
}

/// "My password is correct horse battery staple", but not "my password is too short to use".
fn is_spoken_passphrase(lead: &str, value: &str) -> bool {
    let words: Vec<String> = value.split(' ').map(str::to_lowercase).collect();
    let grammar = words.iter().filter(|word| lexicon::is_grammar(word)).count();
    let is_phrase = !lead.to_ascii_lowercase().starts_with("password");
    let only_describes = lexicon::is_grammar(&words[0]) || words[0].ends_with("ed") || words[0].ends_with("ing");
    !value.contains(['(', '[', '=', '{', '<'])
        && !only_describes
        && if is_phrase { 2 * grammar < words.len() } else { grammar == 0 && words.len() > 2 }
}

/// "My password is swordfish", but not "my password is wrong".
fn is_plain_password(lead: &str, value: &str) -> bool {
    let lead = lead.to_ascii_lowercase();
    let word = value.trim_end_matches('!').to_ascii_lowercase();
    let is_participle = word.ends_with("ed") || word.ends_with("ing");
    let describes = lexicon::is_grammar(&word)
        || DESCRIPTIONS.split(' ').any(|it| it == word)
        || is_participle && lexicon::describes(&word);
    lead.starts_with("pass")
        && !lead.ends_with(" to ")
        && word.len() >= 4
        && !describes
        && !is_placeholder(value)
        && !value.contains(['(', '['])
}

/// Runs of 14 to 19 digits, whole or in groups, that start as a card network's do and pass the Luhn check.
fn card_numbers(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let joins = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_-/".contains(byte));
    let mut cards = Vec::new();
    let mut start = 0;
    while start < bytes.len() {
        let is_fraction = start >= 2 && bytes[start - 1] == b'.' && is_digit(start - 2);
        if !is_digit(start) || start > 0 && joins(start - 1) || is_fraction {
            start += 1;
            continue;
        }
        let (mut digits, mut end, mut group) = (Vec::new(), start, 0);
        while digits.len() < 19 && is_digit(end) {
            digits.push(bytes[end] - b'0');
            (end, group) = (end + 1, group + 1);
            if !joins(end) && is_card(&digits) {
                cards.push(start..end);
                start = end;
                break;
            }
            if matches!(bytes.get(end), Some(b' ' | b'-')) && matches!(group, 4 | 6) {
                (end, group) = (end + 1, 0);
            }
        }
        start += 1;
    }
    cards
}

fn is_card(digits: &[u8]) -> bool {
    let is_issued = matches!(
        (digits, digits.len()),
        ([4, ..], 16 | 19)
            | ([5, 1..=5, ..] | [2, 2..=7, ..] | [3, 5, ..] | [6, 0 | 2 | 4 | 5, ..], 16)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14)
    );
    let weighted = digits.iter().rev().enumerate().map(|(place, &digit)| match place % 2 {
        0 => u32::from(digit),
        _ => u32::from(digit * 2 / 10 + digit * 2 % 10),
    });
    is_issued && weighted.sum::<u32>() % 10 == 0
}
