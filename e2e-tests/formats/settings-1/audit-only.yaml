# Use to learn what is out of line before you enforce anything: it warns, and changes and refuses nothing.
mutate: false
onViolation: Warn
highAvailability: true
tolerations: {deny: [node-role.kubernetes.io/control-plane]}
