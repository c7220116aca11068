//! Bytes from the host, as text.

use pod_placement_core::Fault;

/// Unless there are too many.
pub fn text_within(bytes: &[u8], most_mib: usize) -> Result<&str, Fault> {
    if bytes.len() > most_mib << 20 {
        return Err(Fault::new(format!("{} bytes is over the limit of {most_mib} MiB", bytes.len())));
    }
    simdutf8::basic::from_utf8(bytes).map_err(Fault::new)
}
