//! Reading a `postgres://` address. No message from here quotes it, since it may hold a password.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use retentio_core::{Code, Error, Result};
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::explain::causes;
use super::keywords;
use super::tls::Tls;

const DEFAULT_SCHEMA: &str = "retentio";
const DEFAULT_POOL_SIZE: usize = 16;
const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a peer may ignore packets before its connection is given up.
const SILENCE: Duration = Duration::from_secs(10);
/// Hosted services put these in their addresses for other clients. None of them makes a connection safer.
const OTHERS_OPTIONS: [&str; 13] = [
    "client_encoding",
    "connection_limit",
    "fallback_application_name",
    "gssencmode",
    "pgbouncer",
    "pool_mode",
    "pool_timeout",
    "socket_timeout",
    "sslcompression",
    "sslsni",
    "statement_cache_size",
    "supa",
    "uselibpqcompat",
];

pub(super) struct Address {
    pub config: Config,
    /// The same with each later host first. The client itself never gets past one that accepts a connection and hangs.
    pub fallbacks: Vec<Config>,
    pub tls: Tls,
    /// Holds only characters that need no escaping in SQL.
    pub schema: String,
    pub pool_size: usize,
}

impl Address {
    pub fn parse(address: &str) -> Result<Self> {
        let url = if keywords::is_keywords(address) { keywords::as_url(address) } else { Some(address.to_owned()) };
        let url = url.ok_or_else(|| wrong("write each part as name=value, and quote a value that has spaces"))?;
        let (place, query) = split(&url)?;
        let (mut tls, mut schema, mut pool_size) = (Tls::from_environment(), None, DEFAULT_POOL_SIZE);
        let mut standard = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').ok_or_else(|| wrong("write each parameter as name=value"))?;
            let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
            match name {
                "sslmode" => tls.mode = Some(value),
                "sslrootcert" => tls.roots = Some(value),
                "sslcert" => tls.certificate = Some(value),
                "sslkey" => tls.key = Some(value),
                "ssl" if matches!(value.as_str(), "true" | "1" | "require") => {
                    tls.mode.get_or_insert_with(|| "require".to_owned());
                }
                "gssencmode" if value == "require" => return Err(wrong("GSSAPI is not supported; use sslmode")),
                "keepalives_count" => standard.push(pair.replacen("count", "retries", 1)),
                _ if OTHERS_OPTIONS.contains(&name) => {}
                "schema" => schema = Some(value),
                "pool_size" => {
                    let size = value.parse().ok().filter(|&size| size > 0);
                    pool_size = size.ok_or_else(|| wrong("give pool_size as a number from 1"))?;
                }
                _ => standard.push(pair.to_owned()),
            }
        }
        let configure = |place: &str| {
            let mut config: Config =
                format!("{place}?{}", standard.join("&")).parse().map_err(|error| wrong(causes(&error)))?;
            fill_defaults(&mut config);
            config.ssl_mode(tls.negotiation()?);
            Ok(config)
        };
        let config = configure(place)?;
        // `hostaddr` goes with the hosts by their order.
        let others = if config.get_hostaddrs().is_empty() { with_later_hosts_first(place) } else { Vec::new() };
        let fallbacks = others.iter().map(|place| configure(place)).collect::<Result<_>>()?;
        let schema = schema.or_else(|| first_in_search_path(&config)).unwrap_or_else(|| DEFAULT_SCHEMA.to_owned());
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        if !(1..=63).contains(&schema.len()) || !schema.bytes().all(is_plain) {
            return Err(wrong("name the schema with 1 to 63 lower-case letters, digits and underscores"));
        }
        if schema.starts_with("pg_") {
            return Err(wrong("names that begin with pg_ are PostgreSQL's own; give the schema another"));
        }
        Ok(Self { config, fallbacks, tls, schema, pool_size })
    }

    /// The address with no password, nor any parameter but the schema.
    pub fn shown(&self) -> String {
        let ports = self.config.get_ports();
        let hosts = self.config.get_hosts().iter().enumerate().map(|(at, host)| {
            let port = ports.get(at).or(ports.first()).unwrap_or(&5432);
            match host {
                Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
                Host::Tcp(name) => format!("{name}:{port}"),
                #[cfg(unix)]
                Host::Unix(folder) => format!("{}:{port}", folder.display().to_string().replace('/', "%2F")),
            }
        });
        let user = self.config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
        let schema = if self.schema == DEFAULT_SCHEMA { String::new() } else { format!("?schema={}", self.schema) };
        let (hosts, database) = (hosts.collect::<Vec<_>>().join(","), self.config.get_dbname().unwrap_or_default());
        format!("postgres://{user}{hosts}/{database}{schema}")
    }
}

/// Parts the address from its parameters. One that reads two ways is refused: part of a password would pass for a host.
fn split(url: &str) -> Result<(&str, &str)> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    if rest.rsplit_once('@').is_some_and(|(credentials, _)| credentials.contains(['@', '/', '?'])) {
        return Err(wrong("in a user, password or parameter, write @ as %40, / as %2F and ? as %3F"));
    }
    Ok(url.split_once('?').unwrap_or((url, "")))
}

fn with_later_hosts_first(place: &str) -> Vec<String> {
    let start = place.rfind('@').map(|at| at + 1).or_else(|| Some(place.find("://")? + 3)).unwrap_or(0);
    let (before, rest) = place.split_at(start);
    let (hosts, after) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    hosts.match_indices(',').map(|(at, _)| format!("{before}{},{}{after}", &hosts[at + 1..], &hosts[..at])).collect()
}

fn fill_defaults(config: &mut Config) {
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        config.host("localhost");
    }
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("retentio");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(DEFAULT_CONNECT_TIMEOUT);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(SILENCE);
    }
    if config.get_keepalives_idle() == Config::new().get_keepalives_idle() {
        config.keepalives_idle(SILENCE).keepalives_interval(SILENCE / 4);
    }
}

/// Two addresses that differ only in `options=-csearch_path=...` are meant to be two stores.
fn first_in_search_path(config: &Config) -> Option<String> {
    let (_, path) = config.get_options()?.split_once("search_path=")?;
    path.split([',', ' ']).next().map(str::to_owned)
}

pub(super) fn wrong(problem: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidConfig, format!("the PostgreSQL address cannot be used: {problem}"))
}
