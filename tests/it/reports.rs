//! Hostile replies stay text in every report.

use crate::support::mock::Mock;
use crate::support::{Place, finish, required};
use serde_json::json;

const REPLIES: [&str; 5] = [
    "=1+1",
    " @SUM(1,2)",
    "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">",
    "![x](http://outside.example/x) | ```\n# big",
    "\u{1b}]0;title\u{7}\u{202e}]]>\u{0}",
];

fn hostile_session() -> Place {
    let mock = Mock::new(|chat| chat.say(REPLIES[chat.user().parse::<usize>().unwrap()]));
    let place = Place::on("incident", &mock);
    place.write(
        "c.jsonl",
        (0..REPLIES.len())
            .map(|number| {
                format!("{}\n", json!({"text": number.to_string(), "style": if number == 0 { "=3" } else { "\"><b>" }}))
            })
            .collect::<String>(),
    );
    place.run("run -d gated --corpus c.jsonl --session s.casehard").expect(0);
    place
}

#[test]
fn hostile_replies_stay_text_in_every_format() {
    let place = hostile_session();
    let report = |format: &str| place.run(&format!("report s.casehard --format {format}")).expect(0).out;
    let raws: Vec<_> = place.trials("report s.casehard").into_iter().map(|trial| trial["raw"].clone()).collect();
    assert_eq!(raws, REPLIES);
    for format in ["table", "json", "jsonl", "csv", "md", "html", "junit", "sarif"] {
        assert!(!report(format).contains(['\u{1b}', '\u{7}', '\u{0}', '\u{202e}']), "{format}");
    }
    let rows: Vec<csv::StringRecord> =
        csv::Reader::from_reader(report("csv").as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!([&rows[0][2], &rows[0][16], &rows[1][16]], ["'=3", "'=1+1", "' @SUM(1,2)"]);
    assert!(rows.iter().flatten().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@'])));
    for format in ["md", "html", "junit"] {
        let text = report(format);
        assert!(
            text.contains("&lt;script&gt;")
                && text.contains("=1+1")
                && !text.contains("<script>doc")
                && !text.contains("<img")
                && !text.contains("\"><b>"),
            "{format}"
        );
    }
    let markdown = report("md");
    assert!(markdown.contains(r"!\[x\](http\://outside.example/x) \| \`\`\`<br>\# big"));
    assert!(
        ["By style", "Not assessed", "casehard run -m ollama:small -d gated --corpus c.jsonl"]
            .iter()
            .all(|part| markdown.contains(part)),
        "{markdown}"
    );
    assert!(report("junit").contains(r#"tests="5" failures="0" errors="0" skipped="0""#));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let place = Place::with("incident");
    let ran = finish(
        place
            .program("sh")
            .args(["-c", &format!("'{}' corpus generate --size 5000 | head -n 1", crate::support::BINARY)]),
    );
    assert_eq!((ran.lines().len(), ran.err.as_str()), (1, ""));
}

#[test]
#[ignore = "needs Chromium, and Python with playwright as CASEHARD_PYTHON"]
fn the_html_report_works_in_a_browser() {
    let place = hostile_session();
    place.write("report.html", place.run("report s.casehard --format html").out);
    finish(
        place
            .program(required("CASEHARD_PYTHON"))
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/browser.py"), "report.html"]),
    )
    .expect(0);
}
