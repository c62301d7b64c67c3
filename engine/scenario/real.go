package scenario

import "strings"

// RealMark is the text of a comment that marks a file as holding a real cluster's data. The page does
// not store such a file unasked, and asks before it is shared.
const RealMark = "This file holds real data, cloned from a real cluster."

// HoldsRealData reports whether the file has the RealMark.
func (s *Scenario) HoldsRealData() bool { return strings.Contains(s.content, RealMark) }

// WithRealMark adds the RealMark to a transcript that Format wrote, below the line that gives its format.
func WithRealMark(transcript string) string {
	return strings.Replace(transcript, formatLine+"\n", formatLine+"\n# "+RealMark+"\n", 1)
}

// markLine opens a transcript that is made from the file, so that the RealMark is not lost.
func (s *Scenario) markLine() string {
	if !s.HoldsRealData() {
		return ""
	}
	return "# " + RealMark + "\n"
}
