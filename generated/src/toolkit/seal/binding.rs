//! What a seal's tag covers. This is a stored format: any change needs a new version.

use crate::json::{JsonObject, Node};
use crate::syntax::read::unquote;

/// Keeps these tags apart from any others that are made with the same secret.
const PURPOSE: &str = "mcp-wire request state";

type Output<'a> = &'a mut dyn FnMut(&[u8]);

/// Who asks for what.
pub struct Binding<'a> {
    pub caller: &'a str,
    pub method: &'a str,
    /// The tool's or the prompt's name, or the resource's URI.
    pub target: String,
    pub arguments: JsonObject,
}

impl Binding<'_> {
    pub(super) fn write(&self, signed: &str, output: Output<'_>) {
        for part in [PURPOSE, signed, self.caller, self.method, &self.target] {
            text(b's', part, output);
        }
        value(&Node::new(&self.arguments.to_json()), output);
    }
}

fn head(kind: u8, length: usize, output: Output<'_>) {
    output(&[kind]);
    output(&(length as u64).to_be_bytes());
}

pub(super) fn text(kind: u8, text: &str, output: Output<'_>) {
    head(kind, text.len(), output);
    output(text.as_bytes());
}

/// By value, as a client may write its retry with another key order or spelling.
fn value(node: &Node<'_>, output: Output<'_>) {
    match node {
        Node::Null => text(b'l', "null", output),
        Node::Boolean(true) => text(b'l', "true", output),
        Node::Boolean(false) => text(b'l', "false", output),
        Node::Number(written) => {
            text(
                b'n',
                scientific(written).as_deref().unwrap_or(written),
                output,
            );
        }
        Node::String(quoted) => text(b's', &unquote(quoted), output),
        Node::Array(elements) => {
            head(b'a', elements.len(), output);
            elements.iter().for_each(|element| value(element, output));
        }
        Node::Object(members) => {
            head(b'o', members.len(), output);
            let mut sorted = Vec::from_iter(members);
            sorted.sort_by(|(one, _), (other, _)| one.cmp(other));
            for (key, member) in sorted {
                text(b's', key, output);
                value(member, output);
            }
        }
    }
}

/// `-1.50` as `-15e-1`, and any zero as `0`. `None` if the exponent is past 64 bits.
fn scientific(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [integer.trim_start_matches('-'), fraction].concat();
    let zeros = all.len() - all.trim_end_matches('0').len();
    let exponent =
        i128::from(exponent.parse::<i64>().ok()?) + zeros as i128 - fraction.len() as i128;
    let sign = if number.starts_with('-') { "-" } else { "" };
    Some(match all.trim_matches('0') {
        "" => "0".to_owned(),
        digits => format!("{sign}{digits}e{exponent}"),
    })
}
