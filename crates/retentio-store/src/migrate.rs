//! Moving a whole store to another database, row for row.
//!
//! An entity is copied in one transaction, and only if the target's rows differ, so a run that was cut short carries
//! on where it stopped. Then both stores are read again and compared. Until that has passed, the target refuses to open.
//! One entity at a time must fit in memory. The source is only read, and must be left alone meanwhile.

use retentio_core::{Code, Error, Result, Scope};

use crate::Store;
use crate::driver::sqlite::{Column, columns_of};
use crate::driver::{Cell, Db, Param, Row, placeholders};
use crate::schema::{SCOPED, SHARED};

/// In the target's `meta`, with the source's address, from the first row copied until the copy has been verified.
const UNFINISHED: &str = "migrating_from";
const ENTITY_PAGE: usize = 500;

/// How far a migration is, in entities.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub verifying: bool,
    pub done: u64,
    pub total: u64,
}

/// A verified copy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Migrated {
    /// The target, with no password.
    pub address: String,
    /// The entities that this run wrote. The others were there from an earlier one.
    pub entities_copied: u64,
    /// The number of rows in each table.
    pub rows: Vec<(&'static str, u64)>,
}

struct Table {
    name: &'static str,
    columns: Vec<Column>,
}

/// The rows of one entity, or with no scope those that belong to none: a list for each table, sorted.
type Contents = Vec<Vec<Row<'static>>>;

struct Migration<'a> {
    source: &'a Store,
    target: Store,
    scoped: Vec<Table>,
    shared: Vec<Table>,
}

impl Store {
    /// Opens the store at a path or a `postgres://` address, creating or upgrading it as needed.
    pub fn open(address: &str) -> Result<Self> {
        let store = Self::open_as_it_is(address)?;
        store.refuse_if_half_migrated().map(|()| store)
    }

    /// Copies everything to the store at `address`, which must be empty or hold an unfinished copy of this one. An
    /// error from `progress` stops it.
    pub fn migrate_to(&self, address: &str, progress: &mut dyn FnMut(Progress) -> Result<()>) -> Result<Migrated> {
        let tables = |names: &[&'static str]| {
            names.iter().map(|&name| Ok(Table { name, columns: columns_of(name)? })).collect::<Result<Vec<_>>>()
        };
        let target = Self::open_as_it_is(address)?;
        let migration = Migration {
            source: self,
            target,
            scoped: tables(&SCOPED)?,
            shared: tables(&[&SHARED[..], &["erased"]].concat())?,
        };
        let (from, to) = (self.address(), migration.target.address());
        if from == to {
            return Err(Error::invalid("to", "it is the store itself; name another"));
        }
        let may_write = migration.claim_target()?;
        let entities_copied = if may_write { migration.copy(progress)? } else { 0 };
        if !migration.verify(progress)? {
            let detail = if may_write {
                format!("{from} changed while it was copied; stop whatever is using it, and run this again")
            } else {
                format!("{to} holds other memories or keys, and was left as it is; name an empty store")
            };
            return Err(Error::new(Code::Conflict, detail));
        }
        migration.target.write(|db| db.delete_meta(UNFINISHED))?;
        Ok(Migrated { address: to, entities_copied, rows: row_counts(&migration.target)? })
    }

    pub(crate) fn refuse_if_half_migrated(&self) -> Result<()> {
        let Some(source) = self.read()?.meta(UNFINISHED)? else { return Ok(()) };
        let detail = format!(
            "{} holds an unfinished copy of {source}; run `retentio migrate` from there again to finish it",
            self.address()
        );
        Err(Error::new(Code::StoreIncompatible, detail))
    }
}

impl Migration<'_> {
    /// Marks an empty target as ours. Returns whether it is ours to write to.
    fn claim_target(&self) -> Result<bool> {
        let from = self.source.address();
        let is_empty = row_counts(&self.target)?.iter().all(|&(_, rows)| rows == 0);
        let claimant = self
            .target
            .write(|db| if is_empty { db.settle_meta(UNFINISHED, &from).map(Some) } else { db.meta(UNFINISHED) })?;
        if claimant.as_ref().is_some_and(|claimant| *claimant != from) {
            self.target.refuse_if_half_migrated()?;
        }
        Ok(claimant.is_some())
    }

    fn copy(&self, progress: &mut dyn FnMut(Progress) -> Result<()>) -> Result<u64> {
        // What has been erased since an earlier run must not live on in the copy.
        each_entity(&self.target, &mut |scope| match self.source.read()?.head(scope)? {
            Some(_) => Ok(()),
            None => self.target.commit(scope, |commit| {
                self.scoped.iter().try_for_each(|table| table.replace(&mut commit.db, Some(scope), &[]))
            }),
        })?;
        let (mut report, mut copied) = (self.reporter(false, progress)?, 0);
        each_entity(self.source, &mut |scope| {
            copied += u64::from(self.copy_part(Some(scope))?);
            report()
        })?;
        self.copy_part(None)?;
        Ok(copied)
    }

    /// Returns whether there was anything to do.
    fn copy_part(&self, scope: Option<&Scope>) -> Result<bool> {
        let contents = self.contents(self.source, scope)?;
        if contents == self.contents(&self.target, scope)? {
            return Ok(false);
        }
        self.target.write(|db| {
            self.tables(scope).iter().zip(&contents).try_for_each(|(table, rows)| table.replace(db, scope, rows))
        })?;
        Ok(true)
    }

    fn verify(&self, progress: &mut dyn FnMut(Progress) -> Result<()>) -> Result<bool> {
        let agree =
            |scope: Option<&Scope>| Ok(self.contents(self.source, scope)? == self.contents(&self.target, scope)?);
        let counts_agree = || Ok(row_counts(self.source)? == row_counts(&self.target)?);
        let (mut report, mut same) = (self.reporter(true, progress)?, counts_agree()?);
        each_entity(self.source, &mut |scope| {
            same = same && agree(Some(scope))?;
            report()
        })?;
        Ok(same && agree(None)? && counts_agree()?)
    }

    /// What to call after each entity.
    fn reporter(
        &self,
        verifying: bool,
        progress: &mut dyn FnMut(Progress) -> Result<()>,
    ) -> Result<impl FnMut() -> Result<()>> {
        let (mut done, total) = (0, self.source.read()?.count("SELECT COUNT(*) FROM entities", &[])?);
        Ok(move || {
            done += 1;
            progress(Progress { verifying, done, total })
        })
    }

    fn tables(&self, scope: Option<&Scope>) -> &[Table] {
        if scope.is_some() { &self.scoped } else { &self.shared }
    }

    fn contents(&self, store: &Store, scope: Option<&Scope>) -> Result<Contents> {
        let mut db = store.read()?;
        self.tables(scope).iter().map(|table| table.read(&mut db, scope)).collect()
    }
}

impl Table {
    fn read(&self, db: &mut Db<'_>, scope: Option<&Scope>) -> Result<Vec<Row<'static>>> {
        let (condition, params) = self.part(scope);
        let mut rows = db.sql.query(&format!("SELECT {} FROM {} {condition}", self.names(), self.name), &params)?;
        rows.sort_unstable();
        Ok(rows)
    }

    fn replace(&self, db: &mut Db<'_>, scope: Option<&Scope>, rows: &[Row]) -> Result<()> {
        let (condition, params) = self.part(scope);
        db.sql.execute(&format!("DELETE FROM {} {condition}", self.name), &params)?;
        let rows: Vec<Vec<Param<'_>>> =
            rows.iter().map(|row| row.0.iter().zip(&self.columns).map(param).collect()).collect();
        if self.name == "vectors" {
            return db.insert_vectors(rows);
        }
        let values = placeholders(1, self.columns.len());
        db.sql.execute_each(&format!("INSERT INTO {} ({}) VALUES ({values})", self.name, self.names()), &rows)
    }

    fn part<'a>(&self, scope: Option<&'a Scope>) -> (&'static str, Vec<Param<'a>>) {
        match scope {
            Some(scope) => ("WHERE scope = $1", vec![scope.into()]),
            None if self.name == "meta" => ("WHERE name <> $1", vec![UNFINISHED.into()]),
            // The tombstones of entities that were erased whole.
            None if self.name == "erased" => {
                ("WHERE NOT EXISTS (SELECT 1 FROM entities WHERE entities.scope = erased.scope)", Vec::new())
            }
            None => ("", Vec::new()),
        }
    }

    fn names(&self) -> String {
        self.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
    }
}

fn param<'a>((cell, column): (&'a Cell, &Column)) -> Param<'a> {
    match cell {
        Cell::Null => column.null,
        Cell::Int(value) => (*value).into(),
        Cell::Text(value) => value.into(),
        Cell::Blob(value) => (&**value).into(),
    }
}

fn each_entity(store: &Store, visit: &mut dyn FnMut(&Scope) -> Result<()>) -> Result<()> {
    let mut after = None;
    loop {
        let mut page = store.read()?.all_entities(after.as_ref(), ENTITY_PAGE)?;
        page.iter().try_for_each(|head| visit(&head.scope))?;
        let Some(last) = page.pop() else { return Ok(()) };
        after = Some(last.scope);
    }
}

/// Of every table but `meta`, which even a store with nothing in it may have written to.
fn row_counts(store: &Store) -> Result<Vec<(&'static str, u64)>> {
    let mut db = store.read()?;
    let tables = crate::schema::tables().filter(|&table| table != "meta");
    tables.map(|table| Ok((table, db.count(&format!("SELECT COUNT(*) FROM {table}"), &[])?))).collect()
}
