package machine

// Unit is the state of a systemd service.
type Unit struct{}
