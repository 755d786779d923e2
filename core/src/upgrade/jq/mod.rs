//! A bounded subset of jq.
