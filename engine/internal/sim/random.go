package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"time"
)

// Random hands out named streams. Each depends on the seed and its name alone, so a new user of
// randomness does not reshuffle the others.
type Random struct {
	seed    uint64
	streams map[string]*Stream
}

// Stream is one sequence of random draws.
type Stream struct{ source rand.PCG }

// NewRandom makes the streams of one seed.
func NewRandom(seed uint64) *Random {
	return &Random{seed: seed, streams: map[string]*Stream{}}
}

// Seed is the seed in force.
func (r *Random) Seed() uint64 { return r.seed }

// Reseed restarts every stream from another seed.
func (r *Random) Reseed(seed uint64) {
	r.seed = seed
	for name, stream := range r.streams {
		stream.restart(seed, name)
	}
}

// Stream returns the stream with this name.
func (r *Random) Stream(name string) *Stream {
	stream, ok := r.streams[name]
	if !ok {
		stream = &Stream{}
		stream.restart(r.seed, name)
		r.streams[name] = stream
	}
	return stream
}

func (s *Stream) restart(seed uint64, name string) {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, seed), name...))
	s.source.Seed(binary.BigEndian.Uint64(sum[:8]), binary.BigEndian.Uint64(sum[8:16]))
}

// Below draws from [0, n). It uses the generator's raw output, which no Go release may change.
func (s *Stream) Below(n int) int { return int(s.source.Uint64() % uint64(n)) }

// Between draws whole microseconds from [low, high].
func (s *Stream) Between(low, high time.Duration) time.Duration {
	return low + time.Duration(s.Below(int((high-low)/time.Microsecond)+1))*time.Microsecond
}

// Chance is true with probability p.
func (s *Stream) Chance(p float64) bool { return float64(s.source.Uint64()>>11) < p*(1<<53) }
