//! Prose that holds what controllers and cloud providers wrote into a status, made fit to be shown.
//!
//! Unlike a field, such a message is the very thing that people ask for, so only the words that may be credentials go.

use super::fields::HIDDEN;
use super::redaction::{is_risky_url, sounds_secret};
use crate::plan::Diagnosis;

/// Characters of a text beyond which it is cut short.
const SHOWN: usize = 600;
/// Letters and digits of both cases in a run of this length are a key, and no name or digest.
const KEY_LENGTH: usize = 32;

pub(crate) fn fit_for_people(diagnosis: &mut Diagnosis) {
    let Diagnosis { cause, evidence, details, next, advice, .. } = diagnosis;
    let quotation = evidence.iter_mut().flat_map(|evidence| &mut evidence.message);
    let outlooks = next.iter_mut().map(|outlook| &mut outlook.message);
    for text in [cause].into_iter().chain(quotation).chain(details).chain(outlooks).chain(advice) {
        *text = shortened(without_credentials(text));
    }
}

/// On one line.
fn without_credentials(text: &str) -> String {
    let (text, key) = text.split_once("-----BEGIN").map_or((text, None), |(before, _)| (before, Some(HIDDEN)));
    let (mut shown, mut is_announced, mut before) = (Vec::new(), false, "");
    let mut words = text.split_whitespace().peekable();
    while let Some(word) = words.next() {
        let is_scheme = is_scheme(word, std::mem::replace(&mut before, word));
        let (is_sign, value) = (matches!(word, "=" | ":"), value_of_secret(word));
        let hidden_from = match value {
            _ if is_scheme || is_sign => None,
            _ if is_announced
                || is_risky_url(word)
                || has_password(word)
                || has_key(word)
                || has_bootstrap_token(word) =>
            {
                Some(0)
            }
            value => value.filter(|start| *start < word.len()),
        };
        shown.push(
            hidden_from.map_or(word.into(), |start| format!("{}{HIDDEN}", word.get(..start).unwrap_or_default())),
        );
        if hidden_from.is_some() && has_open_quote(word) {
            words.find(|word| word.contains(['"', '\'']));
        }
        let is_name = (word.starts_with("--") || matches!(words.peek(), Some(&("=" | ":")))) && sounds_secret(word);
        is_announced =
            is_scheme || (is_sign && is_announced) || value == Some(word.len()) || (is_name && value.is_none());
    }
    shown.extend(key.map(Into::into));
    shown.join(" ")
}

/// Whether a credential follows, as in an HTTP header. Anywhere else, most spellings are ordinary words.
fn is_scheme(word: &str, before: &str) -> bool {
    let (header, scheme) = word.rsplit_once([':', '=']).unwrap_or((before, word));
    let scheme = scheme.trim_start_matches(['"', '\'', '[']);
    let is_in_header = header.trim_end_matches([':', '"', '\'']).to_ascii_lowercase().ends_with("authorization");
    ["Bearer", "Basic"].contains(&scheme)
        || (is_in_header && ["bearer", "basic", "token", "negotiate"].contains(&&*scheme.to_ascii_lowercase()))
}

/// What a new node joins with: 6 and 16 small letters or digits, around a dot.
fn has_bootstrap_token(word: &str) -> bool {
    word.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '-')).any(|run| {
        run.trim_end_matches('.').split_once('.').is_some_and(|(id, secret)| {
            let is_plain = id.chars().chain(secret.chars()).all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
            is_plain && (id.len(), secret.len()) == (6, 16) && secret.contains(|c: char| c.is_ascii_digit())
        })
    })
}

/// Where the value starts in a word such as `token=abc` or `"password":`.
fn value_of_secret(word: &str) -> Option<usize> {
    let mut end = 0;
    word.split_inclusive(['=', ':']).find_map(|name| {
        end += name.len();
        (name.ends_with(['=', ':']) && sounds_secret(name)).then_some(end)
    })
}

fn has_open_quote(word: &str) -> bool {
    word.matches(['"', '\'']).count() % 2 == 1
        && !word.trim_end_matches([',', '.', ';', ')', '}']).ends_with(['"', '\''])
}

/// `user:password@host`, or a URL that was cut short before one could tell.
fn has_password(word: &str) -> bool {
    let is_cut_early = word.split_once("://").is_some_and(|(_, rest)| rest.contains('…') && !rest.contains('/'));
    let has_login =
        word.split_once('@').is_some_and(|(login, host)| login.contains(':') && !host.starts_with("sha256:"));
    is_cut_early || has_login
}

fn has_key(word: &str) -> bool {
    let has = |run: &str, class: fn(&u8) -> bool| run.as_bytes().iter().any(class);
    word.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/' | '_' | '-')).any(|run| {
        let is_mixed =
            has(run, u8::is_ascii_uppercase) && has(run, u8::is_ascii_lowercase) && has(run, u8::is_ascii_digit);
        // A path has short parts.
        is_mixed
            && run.len() >= KEY_LENGTH
            && run.split(['/', '-']).any(|part| part.len() >= KEY_LENGTH / 2 && has(part, u8::is_ascii_digit))
    })
}

fn shortened(mut text: String) -> String {
    if let Some((cut, _)) = text.char_indices().nth(SHOWN) {
        text.truncate(cut);
        text.push('…');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_may_be_a_credential_goes() {
        for (text, shown) in [
            ("Get \"https://me:made-up@example.com/graph\": refused", "Get (hidden) refused"),
            ("Get https://example.com/graph?auth=made-up failed", "Get (hidden) failed"),
            ("\"dial https://me:made-u\"…", "\"dial (hidden)"),
            ("dial me:made-up@tcp(db:3306) failed", "dial (hidden) failed"),
            ("login failed: password=made-up for me", "login failed: password=(hidden) for me"),
            ("bad client_secret: made-up given", "bad client_secret: (hidden) given"),
            ("password = made-up is wrong", "password = (hidden) is wrong"),
            ("password=\"made up here\" is wrong", "password=(hidden) is wrong"),
            ("{\"user\":\"me\",\"apiKey\":\"made-up\"}", "{\"user\":\"me\",\"apiKey\":(hidden)"),
            ("ran login --token made-up twice", "ran login --token (hidden) twice"),
            ("Authorization: Bearer made-up was refused", "Authorization: Bearer (hidden) was refused"),
            ("Authorization: Token made-up was refused", "Authorization: Token (hidden) was refused"),
            ("authorization: bearer made-up", "authorization: bearer (hidden)"),
            ("map[Authorization:[Basic made-up]]", "map[Authorization:[Basic (hidden)"),
            ("cannot join with abcdef.0123456789abcdef today", "cannot join with (hidden) today"),
            ("encoded message: aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h", "encoded message: (hidden)"),
            ("bad key\n-----BEGIN PRIVATE KEY-----\nmade-up", "bad key (hidden)"),
        ] {
            assert_eq!(without_credentials(text), shown);
        }
    }

    #[test]
    fn names_digests_and_plain_addresses_stay() {
        for text in [
            "the bearer token has expired",
            "secret \"cloud\" not found at https://example.com:6443/api",
            "image=registry.example.com:5000/release@sha256:0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f9",
            "machine shoot--shop--prod-web-z1-933d3-7f2c9 failed: code = [ResourceExhausted]",
            "/subscriptions/0a1b/resourceGroups/Shop1/providers/virtualMachines",
        ] {
            assert_eq!(without_credentials(text), text);
        }
    }
}
