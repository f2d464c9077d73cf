//! Writing memory out. Unlike the operations in the table, it takes a writer.

use std::io::Write;

use super::{Memory, blocking};
use crate::admin::export::export;
use crate::{Export, Exported, Result};

impl blocking::Memory {
    /// Writes the tenant's memory, an entity's or one person's. A request that is refused writes nothing.
    pub fn export(&self, request: impl Into<Export>, mut output: impl Write) -> Result<Exported> {
        export(self.caller(), &request.into(), &mut output)
    }
}

impl Memory {
    /// Writes the tenant's memory, an entity's or one person's. A request that is refused writes nothing.
    pub async fn export(&self, request: impl Into<Export>, output: impl Write + Send + 'static) -> Result<Exported> {
        let (memory, request) = (self.blocking().clone(), request.into());
        super::off_thread(move || memory.export(request, output)).await
    }
}
