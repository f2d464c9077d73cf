//! The inspector's files, carried in the binary. They hold no data: the page uses the public API, with its keys.

use axum::Router;
use axum::http::{HeaderName, header};
use axum::response::Redirect;
use axum::routing::get;

/// Nothing inline, nothing from elsewhere, and no string is ever parsed as HTML.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../inspector/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "style.css",
    "api.js",
    "dom.js",
    "main.js",
    "views/brief.js",
    "views/due.js",
    "views/edit.js",
    "views/entity.js",
    "views/episodes.js",
    "views/erase.js",
    "views/fact.js",
    "views/graph.js",
    "views/import.js",
    "views/playground.js",
    "views/profile.js",
    "views/queue.js",
    "views/reasons.js",
    "views/review.js",
    "views/timeline.js",
    "vendor/cytoscape.js",
];

pub(crate) fn page() -> Router {
    // Relative, so that it works behind a proxy that adds a prefix.
    let to_page = || get(|| async { Redirect::temporary("ui/") });
    let router = Router::new().route("/", to_page()).route("/ui", to_page());
    FILES.iter().fold(router, |router, &(name, text)| {
        let path = format!("/ui/{}", name.trim_end_matches("index.html"));
        router.route(&path, get(move || async move { (headers(name), text) }))
    })
}

fn headers(name: &str) -> [(HeaderName, &'static str); 5] {
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
    ]
}
