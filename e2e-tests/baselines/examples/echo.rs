//! Returns the object unchanged: the least that any mutating policy can do.

#![cfg(target_arch = "wasm32")]

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(borrow)]
    request: Request<'a>,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    object: &'a RawValue,
}

#[expect(unsafe_code, reason = "waPC finds this function by its name")]
#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    wapc_guest::register_function("validate", |payload| {
        let object = serde_json::from_slice::<Payload<'_>>(payload)?.request.object;
        Ok([r#"{"accepted":true,"mutated_object":"#, object.get(), "}"].concat().into_bytes())
    });
    wapc_guest::register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    wapc_guest::register_function("protocol_version", |_| Ok(br#""v1""#.to_vec()));
}
