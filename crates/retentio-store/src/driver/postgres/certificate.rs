//! Certificates that name their host only in the subject, and may be of version 1. PostgreSQL's manual makes such ones
//! and libpq takes them, but rustls does not.

use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error};
use x509_cert::der::asn1::AnyRef;
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{Decode, Encode};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{Certificate, Version};

pub(super) struct Plain(Certificate);

impl Plain {
    /// None if it has alternative names.
    pub fn of(certificate: &CertificateDer<'_>) -> Option<Self> {
        let certificate = Certificate::from_der(certificate).ok()?;
        let mut extensions = certificate.tbs_certificate.extensions.iter().flatten();
        extensions.all(|it| it.extn_id != rfc5280::ID_CE_SUBJECT_ALT_NAME).then_some(Self(certificate))
    }

    pub fn is_version_1(&self) -> bool {
        self.0.tbs_certificate.version == Version::V1
    }

    /// No chain is followed: its issuer must itself be trusted.
    pub fn check_issuer(
        &self,
        trusted: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Result<(), Error> {
        let own = &self.0.tbs_certificate;
        let [from, until] = [own.validity.not_before, own.validity.not_after].map(|it| it.to_unix_duration().as_secs());
        if !(from..=until).contains(&now.as_secs()) {
            return Err(
                if now.as_secs() < from { CertificateError::NotValidYet } else { CertificateError::Expired }.into()
            );
        }
        let signed = own.to_der().map_err(|_| CertificateError::BadEncoding)?;
        let used = algorithms.all.iter().filter(|it| is_named(&self.0.signature_algorithm, &it.signature_alg_id()));
        let mut issuers = trusted.iter().filter_map(|issuer| Certificate::from_der(issuer).ok());
        let is_issuer = |it: Certificate| {
            it.tbs_certificate.subject == own.issuer
                && has_signed(&it, used.clone(), &signed, self.0.signature.raw_bytes())
        };
        issuers.any(is_issuer).then_some(()).ok_or(CertificateError::UnknownIssuer.into())
    }

    pub fn check_name(&self, host: &ServerName<'_>) -> Result<(), Error> {
        let mut attributes = self.0.tbs_certificate.subject.0.iter().flat_map(|part| part.0.iter());
        let name = attributes.find(|it| it.oid == rfc4519::COMMON_NAME).map(|it| it.value.value()).unwrap_or_default();
        let host = host.to_str();
        let wildcard = host.split_once('.').map(|(_, domain)| format!("*.{domain}"));
        let fits = wildcard.as_deref().into_iter().chain([&*host]).any(|it| it.as_bytes().eq_ignore_ascii_case(name));
        fits.then_some(()).ok_or(CertificateError::NotValidForName.into())
    }

    pub fn check_handshake(
        &self,
        message: &[u8],
        signed: &DigitallySignedStruct,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Result<HandshakeSignatureValid, Error> {
        let used = algorithms.mapping.iter().filter(|it| it.0 == signed.scheme).flat_map(|it| it.1);
        let is_valid = has_signed(&self.0, used, message, signed.signature());
        is_valid.then(HandshakeSignatureValid::assertion).ok_or(CertificateError::BadSignature.into())
    }
}

fn has_signed<'a>(
    signer: &Certificate,
    algorithms: impl Iterator<Item = &'a &'static dyn SignatureVerificationAlgorithm>,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = &signer.tbs_certificate.subject_public_key_info;
    let mut fitting = algorithms.filter(|it| is_named(&key.algorithm, &it.public_key_alg_id()));
    fitting.any(|it| it.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok())
}

/// rustls names an algorithm by the inside of its sequence.
fn is_named(algorithm: &AlgorithmIdentifierOwned, id: &[u8]) -> bool {
    algorithm.to_der().is_ok_and(|der| AnyRef::from_der(&der).is_ok_and(|sequence| sequence.value() == id))
}
