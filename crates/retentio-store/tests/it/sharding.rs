//! Citus is not among the test servers, so its rules are checked on the text of the schema and of every statement.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The functions whose statements may span entities. None of them runs while serving one entity's read or write.
const ACROSS_ENTITIES: &[&str] = &[
    "all_entities",
    "count_entities",
    "count_entities_to_read_again",
    "facts_with_term",
    "count_jobs",
    "count_tenant_episodes",
    "due_queues",
    "entities",
    "entities_to_sweep",
    "has_queued",
    "jobs",
    "nearest_by_index",
    "nearest_by_scan",
    "sweep_paused",
];
const UNSCOPED_TABLES: [&str; 3] = ["meta", "api_keys", "audit"];

/// The text of each file in one of the crate's folders, in order.
fn files(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let texts: BTreeMap<_, _> = entries
        .map(|entry| entry.unwrap().path())
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect();
    texts.into_values().collect()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn schema(database: &str) -> Vec<String> {
    let text = files(&format!("migrations/{database}")).concat();
    let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("--")).collect();
    code.join(" ").split_terminator(';').map(one_line).filter(|statement| !statement.is_empty()).collect()
}

/// Each statement in `tables/`, with the name of its function.
fn statements() -> Vec<(String, String)> {
    let mut found = Vec::new();
    for function in files("src/tables").iter().flat_map(|source| source.split("fn ").skip(1)) {
        let name = function.split(['(', '<']).next().unwrap();
        let is_sql =
            |text: &&str| ["SELECT ", "INSERT ", "UPDATE ", "DELETE "].iter().any(|verb| text.starts_with(verb));
        found.extend(function.split('"').filter(is_sql).map(|sql| (name.to_owned(), one_line(sql))));
    }
    found
}

#[test]
fn the_two_schemas_are_the_same_but_for_the_sketch() {
    let translate = |sql: &String| {
        let sql = sql
            .replace(" STRICT", "")
            .replace(", WITHOUT ROWID", "")
            .replace("body ->>", "body::json ->>")
            .replace(" BLOB", " bytea")
            .replace(" INTEGER", " bigint");
        sql.replace(" TEXT", " text COLLATE \"C\"")
    };
    let mut postgres = schema("postgres");
    postgres.retain(|sql| {
        !sql.contains("SET STORAGE") && !sql.contains("vectors_by_sketch") && !sql.contains("vectors_by_tenant")
    });
    postgres.iter_mut().for_each(|sql| *sql = sql.replace(" sketch halfvec(384) NOT NULL,", ""));
    assert_eq!(postgres, schema("sqlite").iter().map(translate).collect::<Vec<_>>());
}

#[test]
fn every_key_starts_with_the_scope() {
    let is_unscoped = |sql: &str| UNSCOPED_TABLES.iter().any(|table| sql.contains(&format!(" {table} (")));
    for sql in schema("postgres").iter().filter(|sql| !is_unscoped(sql)) {
        assert!(!sql.contains("REFERENCES"), "{sql}");
        if sql.starts_with("CREATE TABLE") {
            assert!(sql.contains("PRIMARY KEY (scope") || sql.contains("scope bytea PRIMARY KEY"), "{sql}");
        }
        if sql.contains("UNIQUE") {
            assert!(sql.starts_with("CREATE UNIQUE INDEX") && sql.contains("(scope"), "{sql}");
        }
    }
}

#[test]
fn every_statement_about_an_entity_names_its_scope() {
    let statements = statements();
    assert!(statements.len() > 40, "the statements were not found");
    for (function, sql) in &statements {
        let words: Vec<&str> = sql.split(' ').collect();
        let is_table = |pair: &&[&str]| matches!(pair[0], "FROM" | "JOIN" | "INTO" | "UPDATE") && pair[1] != "SET";
        let tables: Vec<&str> = words.windows(2).filter(is_table).map(|pair| pair[1]).collect();
        let unscoped = tables.iter().filter(|table| UNSCOPED_TABLES.contains(table)).count();
        if unscoped == tables.len() {
            continue;
        }
        let check = |holds: bool, rule: &str| assert!(holds, "{function}: {rule}: {sql}");
        check(unscoped == 0, "it mixes distributed and local tables");
        let joined =
            sql.split(" JOIN ").skip(1).all(|join| join.split(' ').nth(2).is_some_and(|on| on.ends_with(".scope")));
        check(joined, "a join does not start with the scope");
        check(!sql.contains("SET scope") && !sql.contains(", scope ="), "it changes the distribution column");
        let volatile = ["now(", "clock_timestamp(", "random("].iter().any(|call| sql.to_lowercase().contains(call));
        check(!volatile && !sql.contains("FOR UPDATE"), "clocks and locks are the driver's");
        if !ACROSS_ENTITIES.contains(&function.as_str()) {
            let named =
                sql.matches("scope = $1").count() + usize::from(sql.contains("(scope, ") && sql.contains("VALUES ($1"));
            check(named >= tables.len() - sql.matches(" JOIN ").count(), "a table is not narrowed to one scope");
        }
    }
    for function in ACROSS_ENTITIES {
        assert!(statements.iter().any(|(name, _)| name == function), "{function} has no statement");
    }
}
