//! Slack, Telegram, WhatsApp and mail, each with its speakers and times.

use retentio_import::Format;
use serde_json::json;

use crate::harness::{Bench, counts, zipped};

fn read(file: impl AsRef<[u8]>, format: Format) -> Vec<String> {
    let bench = Bench::new();
    let report = bench.import(&file);
    assert_eq!((report.format, report.skipped), (Some(format), 0), "{report:?}");
    assert_eq!(counts(&bench.import(&file)), [0, report.imported, 0]);
    let line =
        |it: &retentio::Episode| format!("{} {}: {}", it.time.local().strftime("%F %R"), it.speaker(), it.content);
    bench.episodes("ana").iter().map(line).collect()
}

#[test]
fn slack_has_names_in_place_of_ids() {
    let users = json!([{"id": "U1", "name": "ana", "profile": {"real_name": "Ana Reis"}}, {"id": "U2", "name": "bo"}]);
    let day = json!([
        {"type": "message", "subtype": "channel_join", "user": "U2", "text": "<@U2> has joined", "ts": "1773500000.000100"},
        {"type": "message", "user": "U1", "text": "<@U2> see <https://example.com|the plan> &amp; <#C1|ops>", "ts": "1773500700.000200"},
    ]);
    let files = [
        ("channels.json", "[{\"id\": \"C1\"}]"),
        ("general/2026-03-14.json", &day.to_string()),
        ("users.json", &users.to_string()),
    ];
    assert_eq!(
        read(zipped(&files), Format::Slack),
        ["2026-03-14 15:05 Ana Reis: @bo see the plan (https://example.com) & #ops"]
    );
    assert!(read(day.to_string(), Format::Slack)[0].starts_with("2026-03-14 15:05 "));
}

#[test]
fn telegram_is_read_for_one_chat_or_all() {
    let chat = json!({"name": "Trip", "type": "private_group", "id": 7, "messages": [
        {"id": 1, "type": "service", "date": "2026-03-14T15:00:00", "actor": "Ana", "action": "create_group", "text": ""},
        {"id": 2, "type": "message", "date": "2026-03-14T15:05:00", "from": "Ana", "from_id": "user1", "text": ["See ", {"type": "bold", "text": "this"}]},
        {"id": 3, "type": "message", "date": "2026-03-14T15:06:00", "from": "Bo", "forwarded_from": "Cy", "text": "I live in Oslo"},
    ]});
    for file in [json!({"about": "Your data", "chats": {"list": [chat]}}), chat["messages"].clone(), chat] {
        let wanted = ["2026-03-14 15:05 Ana: See this", "2026-03-14 15:06 Bo: Forwarded from Cy:\n> I live in Oslo"];
        assert_eq!(read(format!("{file:#}"), Format::Telegram), wanted);
    }
}

#[test]
fn whatsapp_leaves_out_its_notices() {
    let android = "14/03/2026, 15:00 - Messages and calls are end-to-end encrypted. Tap to learn more.\n\
        14/03/2026, 15:05 - Ana: Bring:\nmaps, boots\n14/03/2026, 15:05 - Ana added Bo\n\
        14/03/2026, 15:06 - Ana changed the group name to \"Trip: March\"\n14/03/2026, 15:06 - Ana: <Media omitted>\n\
        14/03/2026, 15:07 - +1 (555) 010-0000: Will do <This message was edited>\n";
    let iphone = "[3/14/26, 3:00:00\u{202f}PM] Trip: \u{200e}Messages and calls are end-to-end encrypted.\r\n\
        [3/14/26, 3:05:00\u{202f}PM] ~\u{202f}Ana: Bring:\nmaps, boots\r\n\u{200e}[3/14/26, 3:06:00\u{202f}PM] Ana: \u{200e}image omitted\r\n\
        [3/14/26, 3:07:00\u{202f}PM] \u{202a}+1 (555) 010-0000\u{202c}: Will do \u{200e}<This message was edited>\r\n";
    for file in [android, &android.replace(" - ", " – "), iphone] {
        let wanted = ["2026-03-14 15:05 Ana: Bring:\nmaps, boots", "2026-03-14 15:07 +1 (555) 010-0000: Will do"];
        assert_eq!(read(file, Format::Transcript), wanted);
    }
}

#[test]
fn mail_has_no_quoted_replies_or_signatures() {
    let first = "From: =?utf-8?q?Zo=C3=AB?= <zoe@example.com>\nDate: Sat, 14 Mar 2026 15:05:00 +0000\nSubject: Renewal\n\
        Message-ID: <1@example.com>\nContent-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n\
        It costs =A330.\n\nKind regards,\nZo=EB Marsh\nHead of Data | Acme\n";
    let reply = |body: &str| {
        let head = "From: Bo <bo@example.com>\nDate: Sun, 15 Mar 2026 09:00:00 +0000\nSubject: Re: Renewal\nIn-Reply-To: <1@example.com>";
        format!("From zoe Sat Mar 14 15:05:00 2026\n{first}\nFrom bo Sun Mar 15 09:00:00 2026\n{head}\n{body}\n")
    };
    let wanted = ["2026-03-14 15:05 Zoë: Renewal\n\nIt costs £30.", "2026-03-15 09:00 Bo: That is fine."];
    for body in [
        "\nThat is fine.\n\nOn Sat, 14 Mar 2026 at 15:05, Zoe <zoe@example.com>\nwrote:\n> It costs 30.\n\n-- \nBo",
        "\nOn 14 March 2026, Zoe wrote:\n> It costs 30.\n\nThat is fine.\n\nSent from my phone",
        "\nThat is fine.\n\nFrom: Zoe\nSent: Saturday\nSubject: Renewal\n\nIt costs 30.",
        "Content-Type: text/html\n\n<div>That is fine.</div><div class=\"gmail_quote\"><blockquote>It costs 30.</blockquote></div>",
    ] {
        assert_eq!(read(reply(body), Format::Mail), wanted, "{body}");
        assert_eq!(read(reply(body).replace('\n', "\r\n"), Format::Mail), wanted, "{body}");
    }
    assert_eq!(read(first, Format::Mail), wanted[..1]);
}
