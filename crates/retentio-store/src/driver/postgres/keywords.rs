//! libpq's other form of address: `host=db user=app`. The client reads it too, but refuses the keywords that are ours.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

const OPENINGS: [&str; 8] = ["service", "host", "hostaddr", "port", "dbname", "user", "password", "sslmode"];

pub(crate) fn is_keywords(address: &str) -> bool {
    address.split_once('=').is_some_and(|(keyword, _)| OPENINGS.contains(&keyword.trim()))
}

/// None if a keyword has no value, or a quote is not closed.
pub(super) fn as_url(address: &str) -> Option<String> {
    let encoded = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    let (mut rest, mut hosts, mut ports, mut query) = (address.trim(), String::new(), String::new(), Vec::new());
    while !rest.is_empty() {
        let (keyword, after) = rest.split_once('=').filter(|it| !it.0.trim().contains(char::is_whitespace))?;
        let (value, after) = value_of(after.trim_start())?;
        match keyword.trim() {
            "host" => hosts = value,
            "port" => ports = value,
            keyword => query.push(format!("{keyword}={}", encoded(&value))),
        }
        rest = after.trim_start();
    }
    let place = |(host, port): (&str, &str)| match host {
        "" if port.is_empty() => String::new(),
        "" => format!("localhost:{port}"),
        _ if host.contains(':') => format!("[{host}]:{port}"),
        _ => format!("{}:{port}", encoded(host)),
    };
    let places: Vec<String> = hosts.split(',').zip(ports.split(',').cycle()).map(place).collect();
    let places: Vec<&str> = places.iter().map(|place| place.trim_end_matches(':')).collect();
    Some(format!("postgres://{}?{}", places.join(","), query.join("&")))
}

/// The value with which the text starts, and what follows it.
fn value_of(text: &str) -> Option<(String, &str)> {
    let (is_quoted, mut value) = (text.starts_with('\''), String::new());
    let mut letters = text[usize::from(is_quoted)..].chars();
    loop {
        match letters.next() {
            Some('\\') => value.extend(letters.next()),
            Some('\'') if is_quoted => break,
            Some(letter) if is_quoted || !letter.is_whitespace() => value.push(letter),
            None if is_quoted => return None,
            _ => break,
        }
    }
    Some((value, letters.as_str()))
}
