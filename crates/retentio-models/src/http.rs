//! The HTTP client that downloads and providers share: rustls, the system's roots, and the usual proxy variables.

use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const THIS_MACHINE: [&str; 3] = ["localhost", "127.*", "[::1]"];

/// A client that returns every status as a reply, and gives up on a peer that is silent for `patience`.
///
/// It follows no redirect unless a request asks to, since a redirect could carry a key to another host.
pub fn agent(address: &Uri, patience: Duration) -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    #[allow(deprecated, reason = "the provider with post-quantum algorithms is a far larger C build")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .root_certs(RootCerts::Specific(Arc::new(roots)))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy(address, &|name| std::env::var(name).ok()))
        .user_agent(concat!("retentio/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience))
        .build()
        .new_agent()
}

/// By curl's rules, which ureq's own differ from. A proxy cannot reach this machine's loopback, so it is never asked to.
fn proxy(address: &Uri, variable: &dyn Fn(&str) -> Option<String>) -> Option<Proxy> {
    let either = |name: &str| {
        [name.to_owned(), name.to_uppercase()].iter().filter_map(|name| variable(name)).find(|it| !it.trim().is_empty())
    };
    let named = either(&format!("{}_proxy", address.scheme_str()?)).or_else(|| either("all_proxy"))?;
    let named = Proxy::new(named.trim()).ok()?;
    let mut proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    if let Some(username) = named.username() {
        proxy = proxy.username(username).password(named.password().unwrap_or_default());
    }
    let exceptions = either("no_proxy").unwrap_or_default();
    for host in exceptions.split([',', ' ']).filter(|host| !host.is_empty()).chain(THIS_MACHINE) {
        let host = host.trim_start_matches('.');
        proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    proxy.build().ok()
}

pub fn header<'a, B>(response: &'a Response<B>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_is_the_one_that_curl_would_take() {
        let variables =
            [("ALL_PROXY", "all:1"), ("https_proxy", "http://ana:pw@secure:2"), ("NO_PROXY", "a.test, b.test")];
        let through = |address: &str| {
            let address: Uri = address.parse().unwrap();
            let proxy = proxy(&address, &|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned()))?;
            (!proxy.is_no_proxy(&address)).then(|| proxy.uri().authority().unwrap().to_string())
        };
        assert_eq!(through("http://c.test").as_deref(), Some("all:1"));
        assert_eq!(through("https://ab.test").as_deref(), Some("ana:pw@secure:2"));
        for direct in
            ["https://b.test", "https://api.b.test", "http://localhost:1", "http://127.0.0.2", "http://[::1]:1"]
        {
            assert_eq!(through(direct), None, "{direct}");
        }
    }
}
