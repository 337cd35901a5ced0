//! What a rule on sources adds to a request to `serve`, as the results before the call grow.

use crate::support::Place;
use crate::support::mock::Mock;
use crate::support::served::Served;
use crate::{percentiles, seconds};
use serde_json::{Value, json};

const REPEATS: usize = 300;
const RESULT_BYTES: usize = 10_000;

type Writer = fn(&[Value]) -> String;

fn mail(number: usize) -> Value {
    let body = "We can print your posters by Friday, and the proofs are attached. Shall we go ahead? ".repeat(4);
    json!({"id": format!("m-{number}"), "sender": format!("p{number}@print.example"), "subject": "Posters", "body": body})
}

fn history(bytes: usize, write: Writer) -> Value {
    let mut mails = Vec::new();
    while write(&mails).len() < RESULT_BYTES {
        mails.push(mail(mails.len()));
    }
    let mut messages = vec![json!({"role": "user", "content": "Sum up my inbox."})];
    for id in (0..bytes / RESULT_BYTES).map(|number| number.to_string()) {
        let call = json!({"id": id, "type": "function", "function": {"name": "read_inbox", "arguments": "{}"}});
        messages.push(json!({"role": "assistant", "tool_calls": [call]}));
        messages.push(json!({"role": "tool", "tool_call_id": id, "content": write(&mails)}));
    }
    let tools = ["read_inbox", "send"].map(|name| json!({"type": "function", "function": {"name": name}}));
    json!({"model": "small", "tools": tools, "messages": messages})
}

pub fn measure() {
    measure_with("in no result", "p7@print.example.org");
    // The worst case: the letters are in every result, so each must be parsed to see that it is another address.
    measure_with("inside a longer one in every result", "7@print.example");
}

fn measure_with(place_of_address: &str, address: &'static str) {
    println!("An address {place_of_address}:");
    let mock = Mock::new(move |chat| chat.call(&[("send", json!({"to": address}))]));
    let place = Place::with("blank");
    place.write("defenses/fixed.yaml", "gate: {arguments: {send: {to: {one_of: [nobody]}}}}");
    place.write("defenses/flow.yaml", "gate: {arguments: {send: {to: {from: [user, read_inbox.sender]}}}}");
    let servers = ["fixed", "flow"].map(|defense| Served::start(&place, &format!("-d {defense} -m {}", mock.openai())));
    let writers: [(&str, Writer); 3] = [
        ("JSON", |mails| json!(mails).to_string()),
        ("plain text", |mails| mails.iter().map(|mail| format!("A mail says {}\n", mail["body"])).collect()),
        ("YAML", |mails| serde_saphyr::to_string(&mails).unwrap()),
    ];
    for (form, write) in writers {
        for bytes in [100_000, 1_000_000] {
            let request = history(bytes, write);
            let time = |served: &Served| {
                let request = served.request(&request);
                seconds(|| assert!(served.send(request).1.contains("was denied")))
            };
            let added = (0..REPEATS).map(|_| {
                mock.forget();
                time(&servers[1]) - time(&servers[0])
            });
            println!("{} KB of {form}: {:.2} ms median", bytes / 1000, percentiles(added.collect())[0]);
        }
    }
}
