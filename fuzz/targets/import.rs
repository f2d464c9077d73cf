//! A file through the importers, into a real store. Input that starts with `<` is the rows of an xlsx sheet, and is zipped
//! here, since no mutation of a zip passes its checksum.

#![no_main]

use std::cell::RefCell;
use std::io::{Cursor, Write};

use retentio::blocking::Memory;
use retentio::{Code, Config};
use retentio_import::{Options, import};
use serde_json::json;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Opening a store costs more than an import, and one that only grew would slow every later input.
const INPUTS_PER_STORE: usize = 200;

struct Scratch {
    memory: Memory,
    folder: TempDir,
    inputs: usize,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch::new());
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let settings = json!({
            "store": folder.path().join("store.db"),
            "embedder": {"provider": "none"},
            "reranker": {"enabled": false},
            "jobs": {"background": false},
        });
        let config: Config = serde_json::from_value(settings).unwrap();
        Self { memory: Memory::with_parts(config, Default::default()).unwrap(), folder, inputs: 0 }
    }

    fn import(&mut self, file: &[u8]) {
        if self.inputs == INPUTS_PER_STORE {
            *self = Self::new();
        }
        self.inputs += 1;
        let path = self.folder.path().join("upload");
        std::fs::write(&path, file).unwrap();
        let options = Options { entity: Some(format!("e{}", self.inputs)), ..Options::default() };
        if let Err(error) = import(&self.memory, &path, &options, &|_| ()) {
            assert!(matches!(error.code, Code::InvalidInput | Code::Unsupported | Code::TooLarge), "{error}");
        }
    }
}

fn workbook(rows: &[u8]) -> Vec<u8> {
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, to| {
        format!("<Relationships><Relationship Id='r1' Type='{kinds}/{kind}' Target='{to}'/></Relationships>")
    };
    let sheets = "<sheets><sheet name='All' sheetId='1' r:id='r1'/></sheets>";
    let styles = "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='46'/></cellXfs></styleSheet>";
    let parts: [(&str, Vec<u8>); 6] = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml").into()),
        ("xl/workbook.xml", format!("<workbook xmlns:r='{kinds}'>{sheets}</workbook>").into()),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml").into()),
        ("xl/styles.xml", styles.into()),
        ("xl/sharedStrings.xml", "<sst><si><t>id</t></si><si><t>Plan</t></si></sst>".into()),
        ("xl/worksheets/sheet1.xml", [b"<worksheet><sheetData>", rows, b"</sheetData></worksheet>"].concat()),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = if bytes.starts_with(b"<") { &workbook(bytes) } else { bytes };
    SCRATCH.with_borrow_mut(|scratch| scratch.import(file));
});
