//! HTTPS for one run. The key never leaves memory.

use std::sync::Arc;

use axum_server::tls_rustls::RustlsConfig;
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use sha2::{Digest, Sha256};

use crate::ServerError;

pub struct Certificate {
    pub config: RustlsConfig,
    /// SHA-256, as a browser shows it.
    pub fingerprint: String,
}

impl Certificate {
    pub fn self_signed(hosts: Vec<String>) -> Result<Self, ServerError> {
        let key = rcgen::KeyPair::generate()?;
        let mut subject = rcgen::CertificateParams::new(hosts)?;
        subject.distinguished_name.push(rcgen::DnType::CommonName, "panaural");
        let certificate = subject.self_signed(&key)?.der().clone();
        let fingerprint = Sha256::digest(&certificate).iter().map(|byte| format!("{byte:02x}")).collect();
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        // No protocol is offered by name, so browsers speak HTTP/1.1, which has a Host header and plain WebSockets.
        let config = ServerConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate], PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        Ok(Self { config: RustlsConfig::from_config(Arc::new(config)), fingerprint })
    }
}
