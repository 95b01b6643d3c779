//! A report as JUnit's XML, which CI services show.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{FunctionReport, PortReport, Verdict};

/// XML has no way to write most control characters.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && letter != '\n' || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

fn write_case(writer: &mut Writer<Vec<u8>>, function: &FunctionReport) -> io::Result<()> {
    let (name, class) = (printable(&function.name), printable(function.overlay.as_deref().unwrap_or("port")));
    let (summary, details) = (printable(&function.summary()), printable(&function.details(true).join("\n")));
    let case = writer.create_element("testcase").with_attributes([("name", &*name), ("classname", &*class)]);
    case.write_inner_content(|writer| {
        let (element, text) = match function.verdict {
            Verdict::Agrees => (writer.create_element("system-out"), format!("{summary}\n{details}")),
            Verdict::Differs { .. } => {
                (writer.create_element("failure").with_attribute(("message", &*format!("differs {summary}"))), details)
            }
            Verdict::Unchecked { .. } => {
                (writer.create_element("skipped").with_attribute(("message", &*summary)), details)
            }
        };
        element.write_text_content(BytesText::new(text.trim_end())).map(drop)
    })
    .map(drop)
}

impl PortReport {
    /// JUnit's XML, with a test for each function. One that differs has failed, and one that is unchecked was skipped.
    pub fn to_junit(&self) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
        let [tests, failures, skipped] =
            [self.functions.len(), self.count("differs"), self.count("unchecked")].map(|count| count.to_string());
        let attributes = [
            ("name", "flinders oracle check"),
            ("tests", &tests),
            ("failures", &failures),
            ("errors", "0"),
            ("skipped", &skipped),
        ];
        let mut write = || {
            writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
            writer
                .create_element("testsuites")
                .write_inner_content(|writer| {
                    let suite = writer.create_element("testsuite").with_attributes(attributes);
                    suite
                        .write_inner_content(|writer| {
                            self.functions.iter().try_for_each(|function| write_case(writer, function))
                        })
                        .map(drop)
                })
                .map(drop)
        };
        // Writing to memory cannot fail.
        write().map_or_else(|_| String::new(), |()| String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n")
    }
}
