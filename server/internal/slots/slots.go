// Package slots counts things of which there may be only so many, such as the pages on a socket.
package slots

// Slots is made with make, whose size is the limit.
type Slots chan struct{}

// Take reports whether one was free. It does not wait.
func (s Slots) Take() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

// Free gives back one that was taken.
func (s Slots) Free() { <-s }
