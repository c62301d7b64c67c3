package hunt

// With authentication on, the terminal is root, and most writes are from a user who has one role.
const (
	asRoot = "ETCDCTL_USER=root:pw"
	asUser = "ETCDCTL_USER=app:pw"
)

func (g *generator) hasUsers() bool { return g.counts["auth changes"] > 0 }

// login goes before a command that writes.
func (g *generator) login() string {
	if !g.hasUsers() || g.oneIn(4) {
		return ""
	}
	return asUser + " "
}

// rootLogin goes before a command in another terminal.
func (g *generator) rootLogin() string {
	if !g.hasUsers() {
		return ""
	}
	return asRoot + " "
}

// useAuth first turns authentication on. After that it gives the user a right, or takes back the last one given.
func (g *generator) useAuth() {
	change := func(text string) { g.say("timeout 1 etcdctl --endpoints=%s %s", g.leader(), text) }
	if g.limited("auth changes", 1) {
		g.say("export %s", asRoot)
		change("user add root:pw")
		change("user add app:pw")
		change("role add app")
		change("user grant-role app app")
		change("auth enable")
		if g.oneIn(2) {
			return
		}
	}
	if g.granted != "" {
		change("role revoke-permission app " + g.granted)
		g.granted = ""
		return
	}
	g.granted = pick(g, g.key(), "k --prefix")
	change("role grant-permission app " + pick(g, "readwrite ", "readwrite ", "write ", "read ") + g.granted)
}
