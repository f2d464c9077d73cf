//! TLS, with the meanings that libpq gives to `sslmode`, `sslrootcert`, `sslcert` and `sslkey`.

use std::sync::Arc;

use retentio_core::Result;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::wrong;
use super::certificate::Plain;

const SYSTEM_ROOTS: &str = "system";

pub(super) struct Tls {
    pub mode: Option<String>,
    pub roots: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<String>,
}

/// How much of the server's certificate is checked.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Check {
    Nothing,
    Issuer,
    IssuerAndName,
}

impl Tls {
    pub fn from_environment() -> Self {
        let [mode, roots, certificate, key] = ["PGSSLMODE", "PGSSLROOTCERT", "PGSSLCERT", "PGSSLKEY"]
            .map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
        Self { mode, roots, certificate, key }
    }

    pub fn negotiation(&self) -> Result<SslMode> {
        Ok(self.policy()?.0)
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[allow(deprecated, reason = "the provider with post-quantum algorithms is a far larger C build")]
        let (provider, check) = (ring::default_provider(), self.policy()?.1);
        let trusted = match self.roots.as_deref() {
            _ if check == Check::Nothing => Vec::new(),
            None | Some(SYSTEM_ROOTS) => rustls_native_certs::load_native_certs().certs,
            Some(path) => certificates("sslrootcert", path)?,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let is_own = self.roots.as_deref().is_some_and(|roots| roots != SYSTEM_ROOTS);
        let keys = provider.key_provider;
        let verifier =
            Verifier { check, trusted, is_own, roots, algorithms: provider.signature_verification_algorithms };
        let builder = ClientConfig::builder_with_provider(Arc::new(provider)).with_safe_default_protocol_versions();
        let builder = builder.map_err(wrong)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match (&self.certificate, &self.key) {
            (None, None) => builder.with_no_client_auth(),
            (Some(certificate), Some(key)) => {
                let key = PrivateKeyDer::from_pem_file(key)
                    .map_err(|error| wrong(format_args!("cannot read sslkey {key} ({error}); name a PEM file")))?;
                // The shorter way parses the certificate, and refuses version 1.
                let own = CertifiedKey::new(
                    certificates("sslcert", certificate)?,
                    keys.load_private_key(key).map_err(wrong)?,
                );
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(own)))
            }
            _ => return Err(wrong("give both sslcert and sslkey, or neither")),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }

    fn policy(&self) -> Result<(SslMode, Check)> {
        let by_roots = if self.roots.is_some() { Check::Issuer } else { Check::Nothing };
        let (mode, check) = match self.mode.as_deref() {
            None if self.roots.as_deref() == Some(SYSTEM_ROOTS) => (SslMode::Require, Check::IssuerAndName),
            Some("disable") => (SslMode::Disable, Check::Nothing),
            None | Some("allow" | "prefer") => (SslMode::Prefer, by_roots),
            Some("require") => (SslMode::Require, by_roots),
            Some("verify-ca") => (SslMode::Require, Check::Issuer),
            Some("verify-full") => (SslMode::Require, Check::IssuerAndName),
            Some(_) => return Err(wrong("give sslmode as disable, prefer, require, verify-ca or verify-full")),
        };
        // Anyone can get a certificate from a public authority, so its signature alone proves nothing.
        if check == Check::Issuer && self.roots.as_deref().is_none_or(|roots| roots == SYSTEM_ROOTS) {
            return Err(wrong("name your authority's certificate in sslrootcert, or use sslmode=verify-full"));
        }
        Ok((mode, check))
    }
}

fn certificates(parameter: &str, path: &str) -> Result<Vec<CertificateDer<'static>>> {
    let cause = match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(certificates) if !certificates.is_empty() => return Ok(certificates),
        Ok(_) => "it holds no certificate".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(wrong(format_args!("cannot read {parameter} {path} ({cause}); name a PEM file")))
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    trusted: Vec<CertificateDer<'static>>,
    /// Whether those are the user's own, and not the public authorities.
    is_own: bool,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.check == Check::Nothing {
            return Ok(ServerCertVerified::assertion());
        }
        let plain = Plain::of(certificate).filter(|_| self.is_own);
        match &plain {
            // A self-signed certificate that is itself in `sslrootcert` has no chain to check.
            _ if self.trusted.contains(certificate) => {}
            Some(plain) if plain.is_version_1() => plain.check_issuer(&self.trusted, now, self.algorithms)?,
            _ => {
                let (parsed, algorithms) = (ParsedCertificate::try_from(certificate)?, self.algorithms.all);
                verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, algorithms)?;
            }
        }
        match plain {
            _ if self.check == Check::Issuer => {}
            Some(plain) => plain.check_name(name)?,
            None => verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match Plain::of(certificate).filter(Plain::is_version_1) {
            Some(plain) => plain.check_handshake(message, signature, self.algorithms),
            None => verify_tls12_signature(message, certificate, signature, &self.algorithms),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match Plain::of(certificate).filter(Plain::is_version_1) {
            Some(plain) => plain.check_handshake(message, signature, self.algorithms),
            None => verify_tls13_signature(message, certificate, signature, &self.algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
