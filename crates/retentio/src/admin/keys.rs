//! API keys. A secret is 256 random bits, so a plain hash is all that need be stored. What a key allows is decided in
//! `state/view.rs`.

use std::sync::atomic::Ordering;

use retentio_core::{Code, Error, Result, Tenant, id, limits};
use retentio_store::Db;
use sha2::{Digest, Sha256};

use crate::api::cursor;
use crate::state::{Caller, Engine};
use crate::{ApiKey, AuditAction, AuditRecord, CreateKey, CreatedKey, KeyRole, Keys, ListKeys, RevokeKey};

pub(crate) fn create(caller: Caller<'_>, request: CreateKey) -> Result<CreatedKey> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    validate(tenant, &request)?;
    let CreateKey { name, role, entity, also, agent, requests_per_minute } = request;
    caller.require_role(role)?;
    if requests_per_minute.is_some() {
        // Or a tenant could lift its own limit.
        caller.require_role(KeyRole::Operator).map_err(|error| error.within("requests_per_minute"))?;
    }
    let requests_per_minute = requests_per_minute.or_else(|| caller.key()?.requests_per_minute);
    let secret = format!("{}{}", ApiKey::PREFIX, id::secret()?);
    let key = engine.store.write(|db| {
        let key = ApiKey {
            id: id::random("key"),
            tenant: tenant.as_str().to_owned(),
            name,
            role,
            entity,
            also,
            agent,
            requests_per_minute,
            created_at: db.now()?,
            revoked_at: None,
        };
        db.insert_key(tenant, &key.id, &Sha256::digest(&secret), &key)?;
        audit(db, tenant, AuditAction::CreateKey, &key)?;
        Ok(key)
    })?;
    engine.key_changes.fetch_add(1, Ordering::SeqCst);
    Ok(CreatedKey { secret, key })
}

fn validate(tenant: &Tenant, request: &CreateKey) -> Result<()> {
    for (field, value) in [("name", &request.name), ("agent", &request.agent)] {
        value.as_deref().map_or(Ok(()), |value| limits::name(field, value))?;
    }
    limits::at_most("also", request.also.len(), limits::OTHER_ENTITIES, "entities")?;
    request.entity.iter().chain(&request.also).try_for_each(|entity| tenant.entity(entity).map(drop))?;
    if request.entity.is_none() && !request.also.is_empty() {
        return Err(Error::invalid("also", "a key with no `entity` reads every entity; give one, or leave this out"));
    }
    if request.role == KeyRole::Operator && (request.entity.is_some() || request.agent.is_some()) {
        return Err(Error::invalid(
            "role",
            "an operator's key acts on the whole store; leave out `entity` and `agent`",
        ));
    }
    Ok(())
}

pub(crate) fn list(caller: Caller<'_>, request: ListKeys) -> Result<Keys> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    page(engine, Some(tenant), request)
}

pub(crate) fn list_all(caller: Caller<'_>, request: ListKeys) -> Result<Keys> {
    let engine = caller.engine;
    page(engine, None, request)
}

fn page(engine: &Engine, tenant: Option<&Tenant>, request: ListKeys) -> Result<Keys> {
    let size = cursor::page_size(request.limit)?;
    let after: String = cursor::position(request.cursor.as_deref())?.unwrap_or_default();
    let mut keys: Vec<ApiKey> = engine.store.read()?.keys(tenant, &after, size + 1)?;
    let next_cursor = cursor::cut(&mut keys, size, |key| key.id.clone());
    Ok(Keys { keys, next_cursor })
}

pub(crate) fn revoke(caller: Caller<'_>, request: RevokeKey) -> Result<ApiKey> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    // It is not quoted, since it may be a secret given by mistake.
    let missing = || {
        let detail =
            format!("the tenant {:?} has no key with that id; see `retentio keys list --all`", tenant.as_str());
        Error::new(Code::NotFound, detail)
    };
    let key = engine.store.write(|db| {
        let mut key: ApiKey = db.lock_key(tenant, &request.id)?.ok_or_else(missing)?;
        if key.revoked_at.is_none() {
            key.revoked_at = Some(db.now()?);
            db.update_key(tenant, &key.id, &key)?;
            audit(db, tenant, AuditAction::RevokeKey, &key)?;
        }
        Ok(key)
    })?;
    engine.key_changes.fetch_add(1, Ordering::SeqCst);
    Ok(key)
}

fn audit(db: &mut Db<'_>, tenant: &Tenant, action: AuditAction, key: &ApiKey) -> Result<()> {
    let (id, time) = (id::random("audit"), key.revoked_at.unwrap_or(key.created_at));
    let (target, key) = ("key".to_owned(), Some(key.id.clone()));
    let record = AuditRecord { id, time, action, target, key, ..AuditRecord::default() };
    db.insert_audit(tenant, &record.id, time, &record)
}

pub(crate) fn find(engine: &Engine, secret: &str) -> Result<Option<ApiKey>> {
    engine.store.read()?.key_with_hash(&Sha256::digest(secret))
}
