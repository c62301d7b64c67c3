package member

// RewriteStore replaces the state machine's last commit, if there is one, as a tool does while the member is down.
// The new image must stand for the same state.
func (d *Durable) RewriteStore(rewrite func(Image) Image) {
	if d.store.image != nil {
		d.store.image = rewrite(d.store.image)
	}
}
