//! Tables with a ticket a row, and values that have been through a spreadsheet.

use retentio_import::{Format, Options};
use serde_json::json;

use crate::harness::{Bench, counts, lines};

#[test]
fn each_ticket_is_an_episode_of_its_account() {
    let bench = Bench::new();
    let table = "Tickets, March\n\nTicket ID;Account;Requester;Subject;Description;Status;Priority;Created\n\
        TK-152;Acme;Bo;Export times out;It stops at 60 s;Open;High;14.03.2026\nTK-153;Globex;Cy;Login fails;;Solved;Low;15.03.2026\n";
    let import = |table: &str| bench.import_with(table, Options::default()).unwrap();
    let report = import(table);
    assert_eq!((report.format, counts(&report)), (Some(Format::Tickets), [2, 0, 0]));
    assert_eq!(Vec::from_iter(report.entities), ["Acme", "Globex"]);
    let ticket = &bench.episodes("Acme")[0];
    assert_eq!((ticket.speaker(), ticket.content.as_str()), ("Bo", "Export times out\nIt stops at 60 s\nStatus: Open"));
    assert_eq!((ticket.external_id.as_deref(), ticket.time), (Some("TK-152"), "2026-03-14".parse().unwrap()));
    assert_eq!(ticket.metadata["priority"], "High");

    assert_eq!(counts(&import(&table.replace("Open", "Solved"))), [1, 1, 0]);
    assert_eq!(counts(&import(table)), [0, 2, 0]);
    assert_eq!(bench.episodes("Acme")[1].outcome.as_deref(), Some("solved"));
    let contacts = "Contact ID,Account Name,Title,Description\n7,Acme,CTO,Met in May\n";
    assert_eq!(import(contacts).format, Some(Format::Table));
}

#[test]
fn a_doubtful_number_is_settled_by_the_table_or_named() {
    let bench = Bench::new();
    let import = |table: &str| bench.import_with(table, Options::default()).unwrap().warnings.join("\n");
    assert!(import("id;Umsatz;Rabatt;Renewal date;Staff\na;1.400;2,5;46095;46095\n").contains("46095 was read as"));
    let mut facts = bench.facts("a");
    facts.sort();
    assert_eq!(facts, ["rabatt=2.5", "renewal_date=2026-03-14", "staff=46095", "umsatz=1400"]);
    assert!(import("id;Umsatz\nb;1.400\n").contains("\"Umsatz\": the mark in 1.400"));
}

#[test]
fn a_padded_entity_and_a_quoted_number_give_the_same_as_the_clean_file() {
    let bench = Bench::new();
    let file =
        lines([" Zoë ", "Zoe\u{308}"].map(|entity| json!({"entity": entity, "content": entity, "importance": "0.6"})));
    assert_eq!(counts(&bench.import_with(file, Options::default()).unwrap()), [2, 0, 0]);
    assert_eq!(Vec::from_iter(bench.episodes("Zoë").iter().map(|episode| episode.importance)), [0.6; 2]);
}
