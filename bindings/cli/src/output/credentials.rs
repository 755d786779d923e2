//! What is never printed for people.

const WORDS: [&str; 14] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "privatekey",
    "apikey",
    "accesskey",
    "userdata",
    "serviceaccount",
    "kubeconfig",
    "cloudconfig",
    "extraheaders",
];
const REFERENCE_ENDINGS: [&str; 5] = ["name", "ref", "refs", "reference", "pullsecrets"];

/// Whether a field of this name holds a credential, and not merely a reference to one.
pub fn sounds_secret(name: &str) -> bool {
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let is_reference = REFERENCE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    !is_reference && WORDS.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_go_package_hides_the_same() {
        let go = include_str!("../../../go/reckontest/render.go");
        for pattern in [format!("`{}`", WORDS.join("|")), format!("`({})$`", REFERENCE_ENDINGS.join("|"))] {
            assert!(go.contains(&pattern), "reckontest lacks the pattern {pattern}");
        }
    }
}
