//! Where bytes come from: the pinned URL, a mirror's URL or a mirror's folder.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::TlsConfig;

use super::catalogue::Pinned;

/// Why an attempt failed, and whether another might succeed.
pub(super) enum Failure {
    Passing(anyhow::Error),
    Lasting(anyhow::Error),
}

impl Failure {
    pub(super) fn lasting(error: impl Into<anyhow::Error>) -> Self {
        Self::Lasting(error.into())
    }
}

pub(super) struct Source {
    agent: Agent,
    mirror: Option<String>,
}

impl Source {
    /// The agent follows redirects, and takes its proxy from the usual variables.
    pub(super) fn new(mirror: Option<String>, timeout: Duration) -> Self {
        // ring builds in a fraction of the time of rustls's default provider.
        #[expect(
            deprecated,
            reason = "it is not post-quantum, but the files are public and pinned"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .unversioned_rustls_crypto_provider(provider)
                    .build(),
            )
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_global(Some(timeout.saturating_mul(30)))
            .build();
        Self {
            agent: config.into(),
            mirror,
        }
    }

    pub(super) fn locate(&self, file: &Pinned) -> String {
        match &self.mirror {
            Some(mirror) => format!("{}/{}", mirror.trim_end_matches('/'), file.path),
            None => file.url.clone(),
        }
    }

    pub(super) fn open(&self, location: &str) -> Result<Box<dyn Read>, Failure> {
        if !is_url(location) {
            let file = File::open(Path::new(location)).map_err(Failure::lasting)?;
            return Ok(Box::new(file));
        }
        match self.agent.get(location).call() {
            Ok(response) => Ok(Box::new(response.into_body().into_reader())),
            Err(error) if may_pass(&error) => Err(Failure::Passing(error.into())),
            Err(error) => Err(Failure::lasting(error)),
        }
    }
}

pub(super) fn is_url(location: &str) -> bool {
    location.starts_with("http://") || location.starts_with("https://")
}

fn may_pass(error: &ureq::Error) -> bool {
    use ureq::Error::{ConnectionFailed, Io, Protocol, StatusCode, Timeout};
    matches!(
        error,
        StatusCode(408 | 429 | 500..) | Io(_) | Timeout(_) | Protocol(_) | ConnectionFailed
    )
}
