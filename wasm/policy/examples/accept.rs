//! The benchmark's baseline: a policy that parses the request and accepts it.

/// Called by the host once for each instance.
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    wapc_guest::register_function("validate", |payload| {
        let parsed: serde_json::Value = serde_json::from_slice(payload)?;
        Ok(serde_json::to_vec(&serde_json::json!({"accepted": parsed.is_object()}))?)
    });
}
