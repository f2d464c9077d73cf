//! What only a server can get wrong: privileges, passwords, TLS and outages.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use retentio_core::Code;
use retentio_store::Store;
use retentio_store::testing::{OwnPostgres, Scratch, administer, free_port, service};

use crate::{refusal, say, scope, texts};

fn scratch() -> Scratch {
    Scratch::on(&service("RETENTIO_TEST_POSTGRES"))
}

#[test]
fn a_newer_store_is_refused() {
    let scratch = scratch();
    scratch.open();
    scratch.administer("UPDATE {schema}.retentio_format SET version = version + 1").unwrap();
    assert!(refusal(scratch.address(), Code::StoreIncompatible).contains("upgrade Retentio"));
}

#[test]
fn a_schema_with_someone_elses_table_is_refused_untouched() {
    let scratch = scratch();
    scratch.administer("CREATE SCHEMA {schema}; CREATE TABLE {schema}.jobs (title text)").unwrap();
    assert!(refusal(scratch.address(), Code::StoreIncompatible).contains("a table named jobs"));
    scratch.administer("DROP TABLE {schema}.jobs; DROP SCHEMA {schema} RESTRICT").unwrap();
}

#[test]
fn no_message_holds_the_password() {
    let port = free_port();
    for (address, code) in [
        (format!("postgres://ada:hunter2@127.0.0.1:{port}/memory"), Code::StoreUnavailable),
        (format!("postgres://127.0.0.1:{port}/memory?password=hunter2"), Code::StoreUnavailable),
        (format!("postgres://ada:x@hunter2@127.0.0.1:{port}/memory"), Code::InvalidConfig),
        (format!("postgres://127.0.0.1:{port}/memory?password=x@hunter2"), Code::InvalidConfig),
        (format!("postgres://ada:hunter2@127.0.0.1:{port}/memory?sslmode=perhaps"), Code::InvalidConfig),
        (format!("postgres://ada:hunter2@127.0.0.1:{port}/memory?schema=a;b"), Code::InvalidConfig),
        (format!("postgres://ada:hunter2@127.0.0.1:{port}/memory?schema=pg_memory"), Code::InvalidConfig),
        ("postgres://ada:hunter2/memory".to_owned(), Code::InvalidConfig),
    ] {
        let detail = refusal(&address, code);
        assert!(!detail.contains("hunter2"), "{detail}");
    }
}

/// Passes bytes on until either end closes. While `cut`, it drops them, as a broken network does.
fn relay(mut from: TcpStream, mut to: TcpStream, cut: Arc<AtomicBool>) {
    let mut bytes = [0; 8_192];
    while let Ok(count @ 1..) = from.read(&mut bytes) {
        if !cut.load(Ordering::SeqCst) && to.write_all(&bytes[..count]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}

#[test]
fn a_silent_server_is_unavailable_but_a_slow_statement_is_waited_for() {
    let (server, ada) = (OwnPostgres::create(), scope("ada"));
    server.start();
    administer(&format!("{}?connect_timeout=30", server.address()), "SELECT pg_sleep(1.5)").unwrap();

    let (network, cut) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicBool::new(false)));
    let address = format!("postgres://postgres@{}/postgres?connect_timeout=5", network.local_addr().unwrap());
    let (port, state) = (server.port, cut.clone());
    thread::spawn(move || {
        for near in network.incoming().flatten() {
            let far = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (from, to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                let state = state.clone();
                thread::spawn(move || relay(from, to, state));
            }
        }
    });
    let store = Store::open(&address).unwrap();
    say(&store, &ada, "before").unwrap();
    cut.store(true, Ordering::SeqCst);
    let error = say(&store, &ada, "during").unwrap_err();
    assert!(error.code == Code::StoreUnavailable && error.detail.contains("does not answer"), "{error}");
    cut.store(false, Ordering::SeqCst);
    say(&store, &ada, "after").unwrap();
    assert_eq!(texts(&store, &ada), ["before", "after"]);
}

#[test]
fn a_host_that_accepts_and_hangs_is_passed_over() {
    let (server, hung, ada) = (OwnPostgres::create(), TcpListener::bind("127.0.0.1:0").unwrap(), scope("ada"));
    server.start();
    let hosts = format!("{},127.0.0.1:{}", hung.local_addr().unwrap(), server.port);
    let store = Store::open(&format!("postgres://postgres@{hosts}/postgres")).unwrap();
    say(&store, &ada, "stored").unwrap();
    assert_eq!(texts(&store, &ada), ["stored"]);
}

#[test]
fn each_missing_privilege_or_extension_is_named_with_what_to_run() {
    let server = OwnPostgres::create();
    let rules = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n";
    fs::write(server.data().join("pg_hba.conf"), rules).unwrap();
    server.start();
    let admin = format!("{}?connect_timeout=30", server.address());
    administer(&admin, "CREATE USER app PASSWORD 'p@ss'").unwrap();
    let address = admin.replace("postgres@", "app:p%40ss@");

    assert!(refusal(&address.replace("p%40ss", "wrong"), Code::InvalidConfig).contains("password"));
    assert!(refusal(&address.replace("/postgres?", "/absent?"), Code::InvalidConfig).contains("CREATE DATABASE"));
    for expected in ["CREATE EXTENSION vector", "GRANT CREATE ON DATABASE postgres TO app"] {
        let detail = refusal(&address, Code::InvalidConfig);
        assert!(detail.ends_with(expected), "{detail}");
        administer(&admin, expected).unwrap();
    }
    let store = Store::open(&address).unwrap();
    say(&store, &scope("ada"), "Hello.").unwrap();
    assert_eq!(store.address(), format!("postgres://app@127.0.0.1:{}/postgres", server.port));
    assert!(store.distribute(8).unwrap_err().detail.contains("CREATE EXTENSION citus"));
}

#[test]
fn tls_checks_what_sslmode_says() {
    let server = OwnPostgres::create();
    let certify = |name: &str, more: &str| {
        let request = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
             -keyout data/{name}.key -out data/{name}.crt {more}"
        );
        server.run("openssl", &request.split_whitespace().collect::<Vec<_>>());
    };
    certify("authority", "");
    certify("stranger", "");
    let signed = "-CA data/authority.crt -CAkey data/authority.key -addext basicConstraints=CA:FALSE";
    certify("server", &format!("{signed} -addext subjectAltName=DNS:localhost"));
    certify("carded", signed);
    server.configure("ssl = on\nssl_ca_file = 'authority.crt'");
    let rules = "hostssl all carded 127.0.0.1/32 cert\nhostssl all all 127.0.0.1/32 trust\n";
    fs::write(server.data().join("pg_hba.conf"), rules).unwrap();
    server.start();

    let address = |who: &str, parameters: &str| {
        let parameters = parameters.replace("data/", &format!("{}/", server.data().display()));
        format!("postgres://{who}:{}/postgres?connect_timeout=30&{parameters}", server.port)
    };
    administer(&address("postgres@127.0.0.1", ""), "CREATE USER carded SUPERUSER").unwrap();
    for (who, parameters, accepted) in [
        ("postgres@127.0.0.1", "sslmode=require", true),
        ("postgres@127.0.0.1", "sslmode=disable", false),
        ("postgres@127.0.0.1", "sslmode=require&sslrootcert=data/stranger.crt", false),
        ("postgres@127.0.0.1", "sslmode=verify-ca&sslrootcert=data/authority.crt", true),
        ("postgres@127.0.0.1", "sslmode=verify-full&sslrootcert=data/authority.crt", false),
        ("postgres@localhost", "sslmode=verify-full&sslrootcert=data/authority.crt", true),
        ("postgres@localhost", "sslmode=verify-full&sslrootcert=data/absent.crt", false),
        ("postgres@localhost", "sslmode=verify-full", false),
        ("carded@localhost", "sslmode=require", false),
        ("carded@localhost", "sslcert=data/carded.crt&sslkey=data/carded.key", true),
    ] {
        let error = Store::open(&address(who, parameters)).err();
        let expected = (!accepted).then_some(Code::InvalidConfig);
        assert_eq!(error.as_ref().map(|error| error.code), expected, "{who} {parameters}: {error:?}");
    }
}

#[test]
fn version_1_certificates_and_keywords_work_as_in_libpq() {
    for (key, protocol) in [("rsa:2048", "TLSv1.2"), ("ec -pkeyopt ec_paramgen_curve:P-256", "TLSv1.3")] {
        let server = OwnPostgres::create();
        let openssl = |command: String| server.run("openssl", &command.split_whitespace().collect::<Vec<_>>());
        for name in ["authority", "namesake"] {
            let files = format!("-keyout data/{name}.key -out data/{name}.crt");
            openssl(format!("req -x509 -newkey {key} -nodes -subj /CN=authority {files}"));
        }
        for (file, name) in [("server", "localhost"), ("carded", "carded")] {
            openssl(format!(
                "req -new -newkey {key} -nodes -subj /CN={name} -keyout data/{file}.key -out data/request"
            ));
            openssl(format!(
                "x509 -req -in data/request -CA data/authority.crt -CAkey data/authority.key -out data/{file}.crt"
            ));
        }
        server.configure(&format!("ssl = on\nssl_ca_file = 'authority.crt'\nssl_max_protocol_version = '{protocol}'"));
        let rules = "hostssl all carded 127.0.0.1/32 cert\nhostssl all all 127.0.0.1/32 trust\n";
        fs::write(server.data().join("pg_hba.conf"), rules).unwrap();
        server.start();
        administer(&format!("{}?pgbouncer=true&supa=base", server.address()), "CREATE USER carded SUPERUSER").unwrap();
        for (keywords, accepted) in [
            ("host=127.0.0.1 sslmode=require", true),
            ("host = 127.0.0.1 sslmode=verify-ca sslrootcert='data/authority.crt'", true),
            ("host=127.0.0.1 sslmode=verify-ca sslrootcert=data/namesake.crt", false),
            ("host=127.0.0.1 sslmode=verify-full sslrootcert=data/authority.crt", false),
            ("host=localhost sslmode=verify-full sslrootcert=data/authority.crt", true),
            ("host=localhost sslmode=verify-full", false),
            ("host=localhost user=carded sslcert=data/carded.crt sslkey=data/carded.key", true),
            ("host=localhost password='unclosed", false),
        ] {
            let keywords = keywords.replace("data/", &format!("{}/", server.data().display()));
            let address = format!("user=postgres dbname=postgres port={} connect_timeout=30 {keywords}", server.port);
            let error = Store::open(&address).err();
            let expected = (!accepted).then_some(Code::InvalidConfig);
            assert_eq!(error.as_ref().map(|error| error.code), expected, "{keywords}: {error:?}");
        }
    }
}

#[test]
fn a_store_outlives_a_restart_of_its_server() {
    let server = OwnPostgres::create();
    server.start();
    let (scratch, ada) = (Scratch::on(&server.address()), scope("ada"));
    let store = scratch.open();
    say(&store, &ada, "before").unwrap();

    let cut_short = store.commit(&ada, |commit| {
        commit.next_seq();
        server.crash();
        Ok(())
    });
    assert_eq!(cut_short.unwrap_err().code, Code::StoreUnavailable);
    assert_eq!(say(&store, &ada, "during").unwrap_err().code, Code::StoreUnavailable);

    server.start();
    say(&store, &ada, "after").unwrap();
    // This time, no call fails first and clears the pool.
    server.crash();
    server.start();
    assert_eq!(texts(&store, &ada), ["before", "after"]);
}

#[test]
fn a_write_outlives_a_crash_of_a_server_that_does_not_wait_for_its_disk() {
    let server = OwnPostgres::create();
    server.configure("synchronous_commit = off\nwal_writer_delay = 10s\nbgwriter_lru_maxpages = 0");
    server.start();
    let (scratch, ada) = (Scratch::on(&server.address()), scope("ada"));
    let store = scratch.open();
    say(&store, &ada, "Hello.").unwrap();
    server.crash();
    server.start();
    assert_eq!(texts(&store, &ada), ["Hello."]);
}

/// As change-data capture sets a database up. It then refuses to update or delete from a table that has no key.
#[test]
fn a_database_may_publish_all_its_tables() {
    let server = OwnPostgres::create();
    server.configure("wal_level = logical");
    server.start();
    let (scratch, ada) = (Scratch::on(&server.address()), scope("ada"));
    scratch.administer("CREATE PUBLICATION everything FOR ALL TABLES").unwrap();
    let store = scratch.open();
    say(&store, &ada, "Hello.").unwrap();
    store.commit(&ada, |commit| commit.erase_entity()).unwrap();
    assert!(texts(&store, &ada).is_empty());
}

#[test]
fn a_statement_that_failed_fails_its_commit_even_if_ignored() {
    let (scratch, ada) = (scratch(), scope("ada"));
    let store = scratch.open();
    let mut twin = say(&store, &ada, "Hello.").unwrap();
    twin.seq = 2;
    let committed = store.commit(&ada, |commit| {
        assert!(commit.put_episodes(&[twin]).is_err(), "its id is taken");
        Ok(())
    });
    assert!(committed.is_err());
    say(&store, &ada, "Still here.").unwrap();
}

#[test]
fn one_connection_is_enough_even_inside_a_runtime() {
    let scratch = scratch();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let store = Store::open(&format!("{}&pool_size=1", scratch.address())).unwrap();
        let mut held = store.read().unwrap();
        (0..100).for_each(|_| assert!(held.head(&scope("ada")).unwrap().is_none()));
        say(&store, &scope("ada"), "Hello.").unwrap();
        assert!(held.head(&scope("ada")).unwrap().is_some());
    });
}
