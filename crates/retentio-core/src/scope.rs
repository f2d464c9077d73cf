//! Whose memory it is.

use crate::{Error, Result, id, limits};

/// One customer of a deployment. Tenants share nothing.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tenant(String);

impl Tenant {
    /// The tenant of that name.
    pub fn new(name: &str) -> Result<Self> {
        check("tenant", name)?;
        Ok(Self(name.to_owned()))
    }

    /// Its name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// One of its entities.
    pub fn entity(&self, entity: &str) -> Result<Scope> {
        check("entity", entity)?;
        let key = id::digest(&[self.0.as_bytes(), entity.as_bytes()]);
        Ok(Scope { tenant: self.clone(), entity: entity.to_owned(), key })
    }
}

impl Default for Tenant {
    fn default() -> Self {
        Self("default".to_owned())
    }
}

/// One entity of one tenant: the unit of isolation, caching, ordering, erasure and sharding.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scope {
    tenant: Tenant,
    entity: String,
    key: [u8; 16],
}

impl Scope {
    /// The tenant that owns it.
    pub fn tenant(&self) -> &Tenant {
        &self.tenant
    }

    /// The entity's id.
    pub fn entity(&self) -> &str {
        &self.entity
    }

    /// The value with which the key of each of its rows starts.
    pub fn key(&self) -> &[u8; 16] {
        &self.key
    }
}

fn check(field: &str, name: &str) -> Result<()> {
    // Replacing NUL, as text does, would merge two names into one.
    if name.contains('\0') {
        return Err(Error::invalid(field, "it holds a NUL character; remove it"));
    }
    limits::name(field, name)
}
