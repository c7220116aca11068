//! The `exempt` settings.

use serde::Deserialize;

use super::loose::Globs;
use crate::{Exemption, User};

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Exempt {
    /// Leave the kube-system namespace alone. Default: true.
    kube_system: Option<bool>,
    /// Namespace names, as globs.
    pub(super) namespaces: Option<Globs>,
    /// User names, as globs. Covers only the Pods and DaemonSets that they write.
    pub(super) users: Option<Globs>,
    /// Group names, as globs. Covers only the Pods and DaemonSets that their members write.
    pub(super) groups: Option<Globs>,
}

impl Exempt {
    pub fn for_namespace(&self, name: &str) -> Option<Exemption> {
        if name == "kube-system" && self.kube_system != Some(false) {
            return Some(Exemption::KubeSystem);
        }
        self.namespaces.as_ref()?.find(name).cloned().map(Exemption::Namespace)
    }

    pub fn for_user(&self, user: &User<'_>) -> Option<Exemption> {
        let by_name = || self.users.as_ref()?.find(&user.name).cloned().map(Exemption::User);
        let by_group = |group: &str| self.groups.as_ref()?.find(group).cloned().map(Exemption::Group);
        if user.is_audit() { None } else { by_name().or_else(|| user.groups.iter().find_map(|group| by_group(group))) }
    }

    pub fn namespace_globs(&self) -> &[String] {
        self.namespaces.as_ref().map_or(&[], |globs| &globs.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::User;
    use crate::testing::checked;
    use rstest::rstest;

    #[rstest]
    #[case::a_user("users: 'ci-*'", true)]
    #[case::a_group("groups: 'system:serviceaccounts:ci'", true)]
    #[case::a_group_glob("groups: 'system:serviceaccounts:c*'", true)]
    #[case::another_group("groups: 'system:serviceaccounts:cd*'", false)]
    fn covers(#[case] exempt: &str, #[case] covered: bool) {
        let settings = checked(&format!("{{highAvailability: true, exempt: {{{exempt}}}}}")).unwrap();
        let user = User { groups: vec!["system:serviceaccounts:ci".into()], ..User::named("ci-runner") };
        assert_eq!(settings.exempt.for_user(&user).is_some(), covered);
    }
}
