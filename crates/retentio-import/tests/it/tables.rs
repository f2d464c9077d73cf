use retentio::{Forget, ListFacts, Status, Trust};
use retentio_import::{DateOrder, Format, Options, Report};

use crate::harness::{Bench, counts, utf16, zipped};

const CLEAN: &str =
    "Customer ID,Name,Plan,Signed Up,Active\n007,\"Núñez, Inés\",Pro,2026-03-14,true\nab,Bo,Free,2026-01-02,false\n";

fn import(bench: &Bench, table: impl AsRef<[u8]>) -> Report {
    bench.import_with(table, Options::default()).unwrap()
}

#[test]
fn each_row_is_an_entity_and_each_cell_a_tagged_fact() {
    let bench = Bench::new();
    let report = import(&bench, CLEAN);
    assert_eq!((report.format, counts(&report)), (Some(Format::Table), [2, 0, 0]));
    assert_eq!(bench.facts("007"), ["active=true", "name=Núñez, Inés", "plan=Pro", "signed_up=2026-03-14"]);
    let fact = &bench.entity("007").facts(()).unwrap().facts[0];
    assert_eq!((fact.subject.as_str(), fact.confidence, fact.trust), ("007", 0.6, Trust::Import));
    assert_eq!(bench.entity("007").fact(fact.id.as_str()).unwrap().sources[0].source.as_deref(), Some("crm"));
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let bench = Bench::new();
    import(&bench, CLEAN);
    let report = "Customers: all regions;;;;\r\n;;;;\r\nCUSTOMER_ID;NAME;PLAN;SIGNED UP;ACTIVE\r\n=\"007\";Núñez, Inés;Pro;14.03.2026;TRUE\r\n\
                  ;;;;\r\nab;Bo;Free;02.01.2026;FALSE\r\nTotal;2;;;\r\nConfidential. Do not forward.\r\n";
    let tabs =
        "customerId\tname\tplan\tsignedUp\tactive\n007\tNúñez, Inés\tPro\t3/14/26\ttrue\nab\tBo\tFree\t1/2/26\tfalse";
    let windows = encoding_rs::WINDOWS_1252.encode(report).0.into_owned();
    for saved in
        [windows, utf16(tabs), format!("\u{feff}{CLEAN}").into(), CLEAN.replace(",\"", ", \"").into(), workbook()]
    {
        let report = import(&bench, &saved);
        assert_eq!(counts(&report), [0, 2, 0], "{}: {report:?}", String::from_utf8_lossy(&saved));
    }
}

/// The clean table under a title, with real dates and truth values.
fn workbook() -> Vec<u8> {
    let row = |number: u8, cells: &[&str]| {
        let cell = |(text, column): (&&str, char)| match text.split_once(' ') {
            Some(("date", days)) => format!("<c r='{column}{number}' s='1'><v>{days}</v></c>"),
            Some(("truth", value)) => format!("<c r='{column}{number}' t='b'><v>{value}</v></c>"),
            _ => format!("<c r='{column}{number}' t='inlineStr'><is><t>{text}</t></is></c>"),
        };
        format!("<row r='{number}'>{}</row>", cells.iter().zip('B'..).map(cell).collect::<String>())
    };
    let rows = [
        row(1, &["Customers"]),
        row(3, &["Customer ID", "Name", "Plan", "Signed Up", "Active"]),
        row(4, &["007", "Núñez, Inés", "Pro", "date 46095", "truth 1"]),
        row(5, &["ab", "Bo", "Free", "date 46024", "truth 0"]),
    ];
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, to| {
        format!("<Relationships><Relationship Id='r1' Type='{kinds}/{kind}' Target='{to}'/></Relationships>")
    };
    zipped(&[
        ("_rels/.rels", &link("officeDocument", "xl/workbook.xml")),
        (
            "xl/workbook.xml",
            &format!(
                "<workbook xmlns:r='{kinds}'><sheets><sheet name='All' sheetId='1' r:id='r1'/></sheets></workbook>"
            ),
        ),
        ("xl/_rels/workbook.xml.rels", &link("worksheet", "worksheets/sheet1.xml")),
        ("xl/styles.xml", "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>"),
        ("xl/worksheets/sheet1.xml", &format!("<worksheet><sheetData>{}</sheetData></worksheet>", rows.concat())),
    ])
}

#[test]
fn a_newer_table_supersedes_and_a_value_can_return() {
    let bench = Bench::new();
    // A plan holds one value. A region is not known, and would hold many.
    let table = |plan, region| format!("id,plan,region,size\nc1,{plan},{region},9\n");
    for (plan, region) in [("Pro", "North"), ("Free", "South"), ("Pro", "North")] {
        assert_eq!([(); 2].map(|()| counts(&import(&bench, table(plan, region)))), [[1, 0, 0], [0, 1, 0]]);
        assert_eq!(bench.facts("c1"), [format!("plan={plan}"), format!("region={region}"), "size=9".to_owned()]);
    }
    let history = bench.entity("c1").facts(ListFacts::default().history(true)).unwrap().facts;
    let superseded = history.iter().filter(|fact| fact.status == Status::Superseded && fact.superseded_by.is_some());
    assert_eq!((history.len(), superseded.count()), (7, 4));
    assert!(history.iter().all(|fact| fact.confidence == 0.6));

    bench.entity("c1").forget(Forget::fact(&history[6].id)).unwrap();
    import(&bench, table("Pro", ""));
    assert_eq!(bench.facts("c1"), ["plan=Pro"]);
}

#[test]
fn flags_map_the_id_the_predicates_and_the_dates() {
    let (bench, table) = (Bench::new(), "Firma,Nr,Stand,Intern\nNorvik,A1,01/02/2026,x\n");
    let mapped = |date_order| Options {
        id_column: vec!["nr".to_owned()],
        map: ["Firma=works_at", "Intern=", "Nr="].map(str::to_owned).to_vec(),
        date_column: Some("Stand".to_owned()),
        date_order,
        ..Options::default()
    };
    let unsure = bench.import_with(table, mapped(None)).unwrap_err().detail;
    assert!(["Stand", "01/02/2026", "--date-order"].iter().all(|part| unsure.contains(part)), "{unsure}");
    bench.import_with(table, mapped(Some(DateOrder::Dmy))).unwrap();
    let older = bench.import_with("Firma,Nr,Stand,Intern\nHalden,A1,2025-01-01,x\n", mapped(None)).unwrap();
    assert_eq!((older.imported, older.left_out["rows dated before what is stored"]), (0, 1));
    assert_eq!(bench.facts("A1"), ["works_at=Norvik"]);
    assert_eq!(bench.entity("A1").facts(()).unwrap().facts[0].valid_from.to_string(), "2026-02-01T00:00:00Z");
}

#[test]
fn each_bad_row_is_named() {
    let bench = Bench::new();
    let report =
        import(&bench, "id,plan,city\nab,Pro,Oslo\nAB,Free,Rome\n,Pro,Bern\nab,Free,Oslo\ncd,Pro,Paris,Texas\n");
    let named: Vec<&str> = report.skipped_records.iter().map(|skipped| skipped.record.as_str()).collect();
    assert_eq!((report.imported, named), (2, vec!["row 4", "row 5", "row 6"]));
}

#[test]
fn a_spreadsheets_numbers_are_understood_or_named() {
    let bench = Bench::new();
    let report = import(&bench, "id;updated;revenue;margin\na;46095;1.234,5;#DIV/0!\n1.23457E+11;46095;7;1\n");
    assert_eq!((counts(&report), bench.facts("a")), ([1, 0, 1], vec!["revenue=1234.5".to_owned()]));
    assert_eq!(bench.entity("a").facts(()).unwrap().facts[0].valid_from.to_string(), "2026-03-14T00:00:00Z");
}
