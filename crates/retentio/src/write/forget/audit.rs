//! The record of erasures. An entity's id can be a name or an address, so only a keyed hash of it is kept.

use retentio_core::{Result, Time, id};
use retentio_store::Commit;

use crate::api::cursor;
use crate::state::{Caller, Tombstones};
use crate::{Audit, AuditAction, AuditRecord, Erased, ListAudit};

/// Returns the record's id.
pub(super) fn write(commit: &mut Commit<'_>, hashes: &Tombstones, target: &str, erased: &Erased) -> Result<String> {
    let (id, target) = (id::random("audit"), target.to_owned());
    let (entity_hash, erased) = (Some(hashes.entity_hash()), Some(erased.clone()));
    let record =
        AuditRecord { id, time: commit.now, target, entity_hash, erased, action: AuditAction::Erase, key: None };
    commit.audit(&record.id, &record)?;
    Ok(record.id)
}

pub(crate) fn list(caller: Caller<'_>, request: ListAudit) -> Result<Audit> {
    let (engine, tenant) = (caller.engine, caller.whole_tenant()?);
    let size = cursor::page_size(request.limit)?;
    let mut before: Option<(Time, String)> = cursor::position(request.cursor.as_deref())?;
    let scope = request.entity.map(|entity| tenant.entity(&entity)).transpose()?;
    let wanted = scope.map(|scope| engine.tombstones(&scope).entity_hash());
    let position = |record: &AuditRecord| (record.time, record.id.clone());
    let mut records = Vec::new();
    while records.len() <= size {
        let start = before.as_ref().map(|(time, id)| (*time, id.as_str()));
        let page: Vec<AuditRecord> = engine.store.read()?.audit(tenant, start, size + 1)?;
        let Some(last) = page.last() else { break };
        before = Some(position(last));
        records.extend(page.into_iter().filter(|record| wanted.is_none() || wanted == record.entity_hash));
    }
    let next_cursor = cursor::cut(&mut records, size, position);
    Ok(Audit { records, next_cursor })
}
