//! Kubewarden's two calls.

use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use pod_placement_core::message::one_line;
use pod_placement_core::{Error, Fault, Settings};
use typed_arena::Arena;

use crate::admission::{AdmissionRequest, LONGEST_REFUSAL, PAYLOAD, Response, edited_object};
use crate::host::{Host, HostCluster};
use crate::text::text_within;
use pod_placement_core::json::Json;

/// An update holds two objects of up to 3 MiB each, and the settings come with it.
const LARGEST_PAYLOAD_MIB: usize = 8;
const LARGEST_SETTINGS_MIB: usize = 2;

/// Reads and checks settings from their JSON.
pub fn read_settings(bytes: &[u8]) -> Result<Settings, Fault> {
    let settings = Settings::parse(text_within(bytes, LARGEST_SETTINGS_MIB)?)?;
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
    let mut payload = Json::read(text_within(bytes, LARGEST_PAYLOAD_MIB)?, PAYLOAD)?;
    let request = AdmissionRequest::read(&payload)?;
    let settings = Settings::from_tree(payload.at(&["settings"]).unwrap_or(&Json::Null)).map_err(Error::Settings)?;
    let answers = Arena::new();
    let cluster = HostCluster::new(host, &answers);
    let decision = request.decide(&settings, &cluster)?;
    let template_path = request.template_path();
    let is_edited = !decision.edits.is_empty() && !decision.is_refusal();
    let object = is_edited.then(|| edited_object(&mut payload, template_path, &decision.edits)).transpose()?;
    let response = Response::new(&decision, object);
    let answer = response.to_bytes(bytes.len());
    // Kubewarden discards the instance after each request, so freeing all this would be wasted work.
    if cfg!(target_arch = "wasm32") {
        std::mem::forget((payload, response, decision, cluster, settings));
    }
    Ok(answer)
}
