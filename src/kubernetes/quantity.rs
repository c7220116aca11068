//! Resource names and amounts.

/// Whether a quantity such as `1`, `500m` or `0e3` is above zero. No suffix changes that.
pub fn is_positive(quantity: &str) -> bool {
    let number = quantity.trim().trim_start_matches('+').bytes();
    number.take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).any(|byte| byte > b'0')
}

/// Whether a device plugin or an operator, rather than Kubernetes, defines the resource.
pub fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/") && !resource.starts_with("requests.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_zero_from_more() {
        for quantity in ["1", "+2", "0.5", ".1", "100m", "1e-3", "010Gi"] {
            assert!(is_positive(quantity), "{quantity}");
        }
        for quantity in ["0", "0.0", "0Gi", "0e3", "-1", "", "null"] {
            assert!(!is_positive(quantity), "{quantity}");
        }
    }
}
