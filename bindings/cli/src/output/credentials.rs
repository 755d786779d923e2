//! What is never printed for people.

/// Whether a field of this name holds a credential, and not merely a reference to one.
pub fn sounds_secret(name: &str) -> bool {
    // The Go package `reckontest` has the same list.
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
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let is_reference = ["name", "ref", "refs", "reference", "pullsecrets"].iter().any(|ending| name.ends_with(ending));
    !is_reference && WORDS.iter().any(|word| name.contains(word))
}
