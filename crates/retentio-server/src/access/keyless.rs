//! With no key, the server trusts the programs on its machine. A browser is one of them, and acts for any site, so a
//! request must show that no other site's page sent it, and that no proxy passed it on.

use std::net::IpAddr;

use axum::http::Method;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use retentio::{Code, Error, Result};

pub(super) fn check(request: &Parts) -> Result<()> {
    let Some(cause) = objection(request) else { return Ok(()) };
    let detail = format!("{cause}; with no API key, only this machine's programs are served (see `retentio keys`)");
    Err(Error::new(Code::Forbidden, detail))
}

fn objection(request: &Parts) -> Option<&'static str> {
    let header = |name: &str| header(request, name);
    // A site can point its own name at 127.0.0.1, but cannot hide that name.
    if !is_loopback(host(request)) {
        return Some("the Host is not localhost or a loopback address");
    }
    if ["forwarded", "x-forwarded-for", "x-real-ip"].iter().any(|name| header(name).is_some()) {
        return Some("the request came through a proxy");
    }
    if is_from_another_site(request) {
        return Some("the request came from another site's page");
    }
    // A form needs no permission to post, and old browsers send no Origin with one. `curl -d` is let through: its type
    // is a form's too, but no form can put JSON in it.
    let media_type = header("content-type").unwrap_or_default().to_ascii_lowercase();
    let is_browser = header("user-agent").is_some_and(|agent| agent.starts_with("Mozilla/"));
    let may_be_form =
        media_type.starts_with("text/plain") || (is_browser && !media_type.starts_with("application/json"));
    (request.method == Method::POST && header("origin").is_none() && may_be_form)
        .then_some("it could be a web form's request, unless it has `Content-Type: application/json`")
}

/// Whether a browser says that a page other than the server's own sent the request.
pub(crate) fn is_from_another_site(request: &Parts) -> bool {
    header(request, "origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host(request)))
        || header(request, "sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none")
}

fn header<'a>(request: &'a Parts, name: &str) -> Option<&'a str> {
    request.headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

fn host(request: &Parts) -> &str {
    request.uri.authority().map(Authority::as_str).or(header(request, "host")).unwrap_or_default()
}

fn is_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
