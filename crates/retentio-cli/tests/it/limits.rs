//! The table in docs/limits.md is that of the code. tests/python/test_limits.py passes each limit.

use retentio_core::limits::*;

const KIB: u64 = 1 << 10;

#[test]
fn the_manual_states_every_limit() {
    let constants = [
        ("Text", CONTENT_BYTES as u64),
        ("Query", QUERY_BYTES as u64),
        ("Name", NAME_BYTES as u64),
        ("Short text", SUMMARY_BYTES as u64),
        ("Metadata", METADATA_BYTES as u64),
        ("Metadata depth", METADATA_DEPTH as u64),
        ("Actions", ACTIONS as u64),
        ("Aliases", ALIASES as u64),
        ("Batch", BATCH as u64),
        ("Results", RECALL_HITS as u64),
        ("Page", PAGE as u64),
        ("Filter", FILTER_CONDITIONS as u64),
        ("Other entities", OTHER_ENTITIES as u64),
        ("Graph depth", GRAPH_DEPTH as u64),
        ("Budget", BUDGET_TOKENS as u64),
        ("Working items", WORKING_ITEMS as u64),
        ("Pause", PAUSE_DAYS.into()),
        ("Request", REQUEST_BYTES as u64),
        ("Values in a request", REQUEST_VALUES as u64),
        ("MCP result", MCP_RESULT_TOKENS as u64),
        ("Entities in a mem0 read", MEM0_ENTITIES as u64),
        ("Upload", UPLOAD_BYTES as u64),
        ("Zip", ZIP_BYTES),
        ("Workbook", WORKBOOK_BYTES),
        ("Record", RECORD_BYTES as u64),
        ("Values in a record", RECORD_VALUES as u64),
        ("Row", ROW_BYTES as u64),
        ("Columns", COLUMNS as u64),
        ("Line", LINE_BYTES as u64),
    ];
    let rows = include_str!("../../../../docs/limits.md").lines().filter(|line| line.starts_with("| ")).skip(1);
    assert_eq!(rows.map(stated).collect::<Vec<_>>(), constants);
    let defined = include_str!("../../../retentio-core/src/limits.rs").matches("pub const ").count();
    assert_eq!(defined, constants.len(), "a limit needs a row in the manual, and one here");
}

fn stated(row: &str) -> (&str, u64) {
    let cells: Vec<&str> = row.split('|').map(str::trim).collect();
    let (number, unit) = cells[2].split_once(' ').unwrap_or((cells[2], ""));
    let power = ["KiB", "MiB", "GiB"].iter().position(|&it| it == unit).map_or(0, |place| place as u32 + 1);
    (cells[1], number.replace(',', "").parse::<u64>().unwrap() * KIB.pow(power))
}
