//! Keys that a JSON object has twice.

use std::mem;

use crate::yaml::Remark;

/// `read` is `text` after the core has read it, which leaves spaces in the place of a member that is overridden.
pub(crate) fn in_json(text: &str, read: &str) -> Vec<Remark> {
    let (mut remarks, mut line, mut was_kept) = (Vec::new(), 1, true);
    if text == read {
        return remarks;
    }
    for (at, (before, after)) in text.bytes().zip(read.bytes()).enumerate() {
        line += usize::from(before == b'\n');
        if !before.is_ascii_whitespace() && mem::replace(&mut was_kept, before == after) && !was_kept {
            let key = serde_json::Deserializer::from_slice(&text.as_bytes()[at..]).into_iter::<String>().next();
            let cause = |key| format!("{key:?} is given twice, so its earlier value is lost");
            remarks.extend(key.and_then(Result::ok).map(|key| Remark { line, cause: cause(key) }));
        }
    }
    remarks
}
