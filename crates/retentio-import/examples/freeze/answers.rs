//! Reads everything back through the API. Rankings and rendered text are not recorded, since they may change.

use retentio::blocking::Memory;
use serde_json::{Value, json};

use crate::Result;
use crate::story::{AGENT, EARLIER, PAUSED};

struct Record<'a> {
    memory: &'a Memory,
    tenant: &'a str,
    lines: String,
}

/// One line for each question, with its reply.
pub fn of(memory: &Memory, tenant: &str) -> Result<String> {
    let mut record = Record { memory, tenant, lines: String::new() };
    for operation in ["jobs", "keys", "audit"] {
        record.ask(None, operation, json!({}))?;
    }
    for entity in list(&record.ask(None, "entities", json!({}))?["entities"]) {
        record.ask(None, "audit", json!({"entity": entity["id"]}))?;
        record.entity(entity["id"].as_str())?;
    }
    if tenant == "default" {
        for (id, agent) in PAUSED {
            record.ask(Some("ana"), "resume", json!({"id": id, "agent": agent}))?;
        }
    }
    Ok(record.lines)
}

impl Record<'_> {
    fn entity(&mut self, entity: Option<&str>) -> Result<()> {
        self.ask(entity, "episodes", json!({"include_private": true}))?;
        for operation in ["conflicts", "worked"] {
            self.ask(entity, operation, json!({}))?;
        }
        for request in [json!({"history": true}), json!({"as_of": EARLIER}), json!({"known_at": EARLIER})] {
            self.ask(entity, "facts", request)?;
        }
        for fact in list(&self.ask(entity, "facts", json!({"history": true, "agent": AGENT}))?["facts"]) {
            let detail = self.ask(entity, "fact", json!({"id": fact["id"], "agent": AGENT}))?;
            // No list shows the hidden episodes of direct writes.
            for source in list(&detail["sources"]).iter().filter(|source| source["quote"].is_null()) {
                self.ask(entity, "episode", json!({"id": source["episode"]}))?;
            }
        }
        Ok(())
    }

    fn ask(&mut self, entity: Option<&str>, operation: &str, request: Value) -> Result<Value> {
        let bytes = request.to_string().into_bytes();
        let mut reply: Value = serde_json::from_str(&match entity {
            Some(entity) => self.memory.entity(entity)?.call(operation, &bytes)?,
            None => self.memory.call(operation, &bytes)?,
        })?;
        if operation == "resume" {
            reply = json!({"items": reply["items"], "budget": reply["budget"], "encoding": reply["encoding"]});
        }
        let tenant = self.tenant;
        let line =
            json!({"tenant": tenant, "entity": entity, "operation": operation, "request": request, "reply": reply});
        self.lines += &format!("{line}\n");
        Ok(reply)
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
