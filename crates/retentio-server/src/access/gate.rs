//! Decides who a request is from.

use std::net::SocketAddr;

use axum::http::request::Parts;
use retentio::{Code, Error, Memory, Result};

use super::Caller;

pub(crate) struct Gate {
    memory: Memory,
}

impl Gate {
    pub async fn open(memory: Memory, address: SocketAddr) -> Result<Self> {
        if !address.ip().is_loopback() {
            return Err(Error::new(Code::InvalidConfig, "with no API key, the server listens only on loopback"));
        }
        Ok(Self { memory })
    }

    pub async fn admit(&self, _request: &Parts) -> Result<Caller> {
        Ok(Caller::local(self.memory.clone()))
    }
}
