//! Kubewarden's two calls.

use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use pod_placement_core::message::one_line;
use pod_placement_core::{Error, Fault, Settings, json};
use serde::Deserialize;
use typed_arena::Arena;

use crate::admission::{AdmissionRequest, LONGEST_REFUSAL, Response};
use crate::host::{Host, HostCluster};
use crate::json::text_within;

/// An update holds two objects of up to 3 MiB each, and the settings come with it.
const LARGEST_PAYLOAD_MIB: usize = 8;
const LARGEST_SETTINGS_MIB: usize = 2;

#[derive(Deserialize)]
#[serde(expecting = "a map with a request and settings")]
struct Payload<'a> {
    #[serde(borrow)]
    request: AdmissionRequest<'a>,
    #[serde(borrow, default)]
    settings: json::Raw<'a>,
}

/// Reads and checks settings from their JSON.
pub fn read_settings(bytes: &[u8]) -> Result<Settings, Fault> {
    let settings: Settings = json::parse(text_within(bytes, LARGEST_SETTINGS_MIB)?)?;
    settings.check().map(|()| settings)
}

pub fn validate_settings(payload: &[u8]) -> Vec<u8> {
    let message = read_settings(payload).err().map(|fault| one_line(&fault.to_string(), LONGEST_REFUSAL));
    serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })
        .expect("text can always be written to memory")
}

/// Input that cannot be read gets a refusal that says why.
pub fn validate(payload: &[u8], host: &dyn Host) -> Vec<u8> {
    answer(payload, host).unwrap_or_else(|error| Response::failure(&error).to_bytes(0))
}

fn answer(bytes: &[u8], host: &dyn Host) -> Result<Vec<u8>, Error> {
    let Payload { request, settings } =
        serde_json::from_str(text_within(bytes, LARGEST_PAYLOAD_MIB)?).map_err(Fault::from)?;
    let settings: Settings = settings.read("").map_err(Error::Settings)?;
    let answers = Arena::new();
    let cluster = HostCluster::new(host, &answers);
    let decision = request.decide(&settings, &cluster)?;
    let object = (!decision.edits.is_empty() && !decision.is_refusal()).then(|| request.into_edited(&decision.edits));
    let response = Response::new(&decision, object.transpose()?);
    let answer = response.to_bytes(bytes.len());
    // Kubewarden discards the instance after each request, so freeing all this would be wasted work.
    if cfg!(target_arch = "wasm32") {
        std::mem::forget((response, decision, cluster, settings));
    }
    Ok(answer)
}
