use retentio_extract::redact::{MARK, credentials, is_secret_key};

/// Made up here, so that no scanner takes this file for a leak.
fn key(prefix: &str) -> String {
    format!("{prefix}{}", "aB3dE6".repeat(5))
}

#[test]
fn a_secret_goes_and_its_surroundings_stay() {
    let pem = format!("-----BEGIN RSA {0} KEY-----\n{1}\n{1}\nab==\n-----END RSA {0} KEY-----", "PRIVATE", key(""));
    for (before, secret, after) in [
        ("use ", key("sk-proj-"), " for now"),
        ("(", key("ghp_"), ")"),
        ("", key("xoxb-"), "."),
        ("id ", format!("AKIA{}", "Q7".repeat(8)), ""),
        ("jwt ", format!("{}.{}.{}", key("eyJ"), key(""), key("")), " end"),
        ("Authorization: Bearer ", key(""), "\nHost: a"),
        ("key:\n", pem, "\nthanks"),
        ("postgres://app:", "p@ss-w0rd".into(), "@db.example/app"),
        ("DB_PASSWORD=", "swordfish".into(), " ./run"),
        (r#"{"apiKey": ""#, "abcd1234efgh".into(), r#"", "n": 1}"#),
        ("https://a.example/?access_token=", key(""), "&page=2"),
        ("my password is ", "hunter22".into(), ", I think"),
        ("My password is ", "purple".into(), "."),
        ("wifi pw: ", "hunter2".into(), ""),
        ("My wifi password is ", "swordfish".into(), "."),
        ("the password for my router is \"", "correct horse".into(), "\""),
        ("my passphrase is ", "correct horse battery staple".into(), ", thanks"),
        ("The wifi password is ", "purple monkey dishwasher".into(), "."),
        ("recovery phrase: ", "witch collapse practice feed shame open despair creek road ice".into(), ""),
        ("mein Passwort ist ", "Sonnenblume".into(), ". Danke"),
        ("mi contraseña es ", "gato#77".into(), ", gracias"),
        ("Le mot de passe du wifi est ", "soleil2024".into(), "."),
        ("Мой пароль: ", "qwerty99".into(), ""),
        ("我的密码是", "abc12345".into(), "。"),
        ("mysql -u root -p", "SECRET".into(), " shop"),
        ("curl -u ana:", "hunter2".into(), " https://a.example"),
        ("bot ", format!("123456789:AA{}xyz", key("")), " end"),
        ("my PIN is ", "4821".into(), ""),
        ("my api key is ", key(""), " ok"),
        ("card ", "4111 1111 1111 1111".into(), " 12/28"),
        ("amex ", "3782-822463-10005".into(), "."),
        ("é", "5555555555554444".into(), "é"),
    ] {
        let mut text = format!("{before}{secret}{after}");
        assert_eq!(credentials(&mut text), 1, "{before}{secret}{after}");
        assert_eq!(text, format!("{before}{MARK}{after}"));
        assert_eq!(credentials(&mut text), 0, "{text}");
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in [
        "My password is wrong.",
        "my password is not working",
        "I forgot my password, how do I reset it?",
        "The secret is patience.",
        "My password is too short for the form",
        "the passphrase is stored in the vault",
        "Mein Passwort ist abgelaufen.",
        "mysql -u root -p shop",
        "mkdir -p out && mysql --port=3306",
        "I sent the password to Maria.",
        "The key is to practise",
        "password = os.environ[\"DB_PASSWORD\"]",
        "API_KEY=${API_KEY}",
        "api_key: <your key>",
        "password: str",
        "max_tokens=4096",
        "token = tokenizer(text)",
        "sk-learn-is-a-library-name",
        "https://example.com:8080/a@b",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "order 4111111111111112",
        "at 1767225600000 ms, pi is 3.4111111111111111",
    ] {
        let mut copy = text.to_owned();
        assert_eq!((credentials(&mut copy), copy.as_str()), (0, text));
    }
}

#[test]
fn field_names_that_hold_secrets_are_known() {
    for name in [
        "password",
        "db_password",
        "apiKey",
        "X-Api-Key",
        "client_secret",
        "refresh_token",
        "Authorization",
        "card_pin",
    ] {
        assert!(is_secret_key(name), "{name}");
    }
    for name in ["key", "tokens", "max_tokens", "next_page_token", "secretary", "password_changed_at", "author", "spin"]
    {
        assert!(!is_secret_key(name), "{name}");
    }
}
