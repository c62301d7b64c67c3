package board

import "raftarium/engine/outside"

const maxShownBytes = 256

// Display turns any bytes into the trace's display text.
func Display(raw []byte) string { return outside.Clipped(string(raw), maxShownBytes) }
