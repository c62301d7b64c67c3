package live

import "testing"

func TestGarbageIsAFixedAmountUntilTheHeapIsLarge(t *testing.T) {
	for liveBytes, want := range map[uint64]int{0: 150, 12 << 20: 50, 40 << 20: 15, 4 << 30: 15} {
		if got := gcPercentFor(liveBytes); got != want {
			t.Errorf("a heap of %d bytes may grow by %d%%, want %d%%", liveBytes, got, want)
		}
	}
}
