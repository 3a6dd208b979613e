//! As much JSON as the protocol needs. A request that is not as the protocol says panics.

use std::{ops::Index, str::FromStr};

pub enum Json<'a> {
    /// A number, a keyword, or a string without its quotes. Escapes are left as they are.
    Text(&'a str),
    List(Vec<Json<'a>>),
    Object(Vec<(&'a str, Json<'a>)>),
}

impl<'a> Json<'a> {
    /// Reads one value from the front of `rest`.
    pub fn read(rest: &mut &'a str) -> Self {
        if take(rest, '[') {
            let mut items = vec![];
            while !take(rest, ']') {
                items.push(Self::read(rest));
                take(rest, ',');
            }
            Json::List(items)
        } else if take(rest, '{') {
            let mut members = vec![];
            while !take(rest, '}') {
                let name = Self::read(rest).text();
                assert!(take(rest, ':'), "a member has no colon");
                members.push((name, Self::read(rest)));
                take(rest, ',');
            }
            Json::Object(members)
        } else {
            Json::Text(read_text(rest))
        }
    }

    pub fn text(&self) -> &'a str {
        match self {
            Json::Text(text) => text,
            _ => panic!("expected a string or a number"),
        }
    }

    pub fn parse<T: FromStr>(&self) -> T {
        let number = self.text().parse();
        number.unwrap_or_else(|_| panic!("cannot read the number {}", self.text()))
    }

    pub fn items(&self) -> &[Json<'a>] {
        match self {
            Json::List(items) => items,
            _ => panic!("expected a list"),
        }
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.items().iter().map(Json::parse).collect()
    }

    pub fn get(&self, name: &str) -> Option<&Json<'a>> {
        match self {
            Json::Object(members) => members.iter().find(|m| m.0 == name).map(|m| &m.1),
            _ => None,
        }
    }
}

impl<'a> Index<&str> for Json<'a> {
    type Output = Json<'a>;

    fn index(&self, name: &str) -> &Json<'a> {
        self.get(name).unwrap_or_else(|| panic!("no member {name}"))
    }
}

/// Passes over white space, and over `mark` if that comes next.
fn take(rest: &mut &str, mark: char) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(mark).map(|after| *rest = after).is_some()
}

fn read_text<'a>(rest: &mut &'a str) -> &'a str {
    let quoted = take(rest, '"');
    let mut escaped = false;
    let end = rest.find(|character: char| {
        let ends = match quoted {
            true => character == '"' && !escaped,
            false => ",]}".contains(character),
        };
        escaped = character == '\\' && !escaped;
        ends
    });
    let (text, after) = rest.split_at(end.expect("a value has no end"));
    assert!(quoted || !text.is_empty(), "a value is missing");
    *rest = &after[usize::from(quoted)..];
    text.trim_end()
}

/// `text`, which has no control characters, as a JSON string.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
