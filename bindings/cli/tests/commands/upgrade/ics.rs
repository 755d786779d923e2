use std::collections::BTreeSet;

use ical::IcalParser;
use ical::parser::ical::component::IcalEvent;

use super::{config, freeze, output};

#[test]
fn the_example() {
    let file = output("calendar -f . --from 2027-01-02T09:00:00Z --until 2027-02-03 -o ics", &[]);
    insta::assert_snapshot!(file.replace("\r\n", "\n").replace(env!("CARGO_PKG_VERSION"), "[version]"));
}

/// The parser unfolds lines and splits them, but leaves the escapes of RFC 5545, 3.3.11, to its caller.
fn text(event: &IcalEvent, name: &str) -> String {
    let property = event.properties.iter().find(|property| property.name == name).unwrap();
    let mut chars = property.value.as_deref().unwrap().chars();
    let unescaped = std::iter::from_fn(|| match chars.next()? {
        '\\' => Some(match chars.next().unwrap() {
            'n' => '\n',
            literal @ ('\\' | ';' | ',') => literal,
            other => panic!("{other:?} has no escape"),
        }),
        bare @ (';' | ',') => panic!("{bare:?} is not escaped"),
        plain => Some(plain),
    });
    unescaped.collect()
}

#[test]
fn another_parser_reads_back_awkward_names() {
    let long = "Zürich-🚀-".repeat(30);
    let mut names = [r#"a;b,c:d"e\n\"#, "x\nEND:VEVENT\nBEGIN:VEVENT\nSUMMARY:injected", "bell\u{7}\r", &long];
    names.sort();
    let mut objects = names.map(|name| config(name, "0 12 * * *", "Europe/Zurich")).to_vec();
    objects.push(freeze("f,\n;", "2027-01-06T00:00:00Z", "2027-01-07T00:00:00Z"));
    let file = output("calendar -f - --from 2027-01-05 --until 2027-01-07 -o ics", &objects);
    assert!(file.split("\r\n").all(|line| line.len() <= 75 && !line.contains(char::is_control)), "{file}");

    let calendars: Vec<_> = IcalParser::new(file.as_bytes()).map(Result::unwrap).collect();
    let [calendar] = &calendars[..] else { panic!("not one calendar: {file}") };
    let read = |event| ["DTSTART", "DTEND", "STATUS", "SUMMARY"].map(|name| text(event, name)).join(" ");
    let names = names.map(|name| name.replace(['\u{7}', '\r'], "\u{fffd}"));
    let held =
        names.each_ref().map(|name| format!("20270105T110000Z 20270105T120000Z CONFIRMED Upgrade: default/{name}"));
    let frozen = names.map(|name| {
        format!("20270106T110000Z 20270106T120000Z CANCELLED No upgrade: default/{name} (frozen by f,\n;)")
    });
    assert_eq!(calendar.events.iter().map(read).collect::<Vec<_>>(), [held, frozen].concat());
    assert_eq!(calendar.events.iter().map(|event| text(event, "UID")).collect::<BTreeSet<_>>().len(), 8);
}
