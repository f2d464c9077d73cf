use retentio::{CreateKey, KeyRole};

use crate::harness::Service;

#[test]
fn a_file_goes_in_and_out_within_what_its_key_allows() {
    let service = Service::start();
    let (acme, rival) = (service.keyed("acme", KeyRole::Admin), service.keyed("rival", KeyRole::Admin));
    let table = "id,plan,note\nana,Pro,x\nben,Free,y\n";
    let report = acme.send("POST", "/v1/import?entity=&filename=crm.csv&map=note%3D", Some(table)).ok();
    assert!(report["format"] == "table" && report["imported"] == 2, "{report}");
    let export = acme.get("/v1/export").text;

    let anas = service.keyed("rival", CreateKey::from(KeyRole::Write).entity("ana"));
    let report = anas.send("POST", "/v1/entities/ana/import", Some(&export)).ok();
    assert!(report["imported"] == 1 && report["skipped"] == 2, "{report}");
    assert_eq!(rival.get("/v1/entities").ok()["entities"].as_array().unwrap().len(), 1);
    assert_eq!(anas.get("/v1/entities/ana/facts").ok(), acme.get("/v1/entities/ana/facts").ok());

    let csv = anas.get("/v1/entities/ana/export?format=csv");
    assert!(csv.headers["content-type"].to_str().unwrap().starts_with("text/csv") && csv.text.contains(",Pro,"));
    anas.get("/v1/entities/ana/export?entity=ben").problem(400, "invalid_input");
    rival.get("/v1/entities/ben/export").problem(404, "not_found");
    let coach = service.keyed("acme", CreateKey::from(KeyRole::Write).agent("coach"));
    coach.get("/v1/entities/ana/export").problem(403, "forbidden");
    coach.send("POST", "/v1/import", Some(table)).problem(403, "forbidden");
}
