package console

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// GlobSuffix ends a line of expected output in which * matches anything.
const GlobSuffix = " (glob)"

const (
	// IDs are learnt from this many lines with IDs of a command's output, if they are no longer than this.
	maxLearntLines     = 1000
	maxLearntLineBytes = 16 << 10
	// A copied line is tried against this many of ours, which is more than a cluster has members.
	maxCandidateLines = 50
	// A command gives this many of its bindings a notice each, and counts the rest.
	maxBindingNotices = 9
)

// Binder learns which of a run's IDs those in copied text stand for, by laying the output that the text
// shows over what the same command printed here. All the terminals of a run share one.
type Binder struct {
	Bindings
	// KindOf says what an ID names in the run, such as "lease", or is empty if it names nothing.
	KindOf func(id uint64) string
}

// learn returns the new bindings of unequal IDs, and sentences that tell of them.
func (b *Binder) learn(copied, output string) (learnt []Binding, notices []string) {
	if b.KindOf == nil || copied == "" {
		return nil, nil
	}
	printed := linesWithIDs(output)
	// A line with no new ID takes its own line of ours first, so that no other line is bound to that.
	var unmatched []string
	for _, text := range linesWithIDs(copied) {
		if at := slices.Index(printed, WithoutIDLayout(b.ToOurs(text))); at >= 0 {
			b.keepEqualIDs(text)
			printed = slices.Delete(printed, at, at+1)
		} else {
			unmatched = append(unmatched, text)
		}
	}
	for _, text := range unmatched {
		candidates := printed[:min(len(printed), maxCandidateLines)]
		pairs, at := b.findLine(text, candidates)
		if at < 0 {
			pairs, at = b.findMember(text, candidates)
		}
		if at < 0 {
			continue
		}
		printed = slices.Delete(printed, at, at+1)
		for _, pair := range pairs {
			b.Add(pair.Binding)
			if pair.Theirs != pair.Ours {
				learnt = append(learnt, pair.Binding)
				notices = append(notices, pair.notice)
			}
		}
	}
	if more := len(notices) - maxBindingNotices; more > 0 {
		notices = append(notices[:maxBindingNotices], fmt.Sprintf("%d more IDs in the text stand for ours in the same way", more))
	}
	return learnt, notices
}

func linesWithIDs(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		if len(lines) == maxLearntLines {
			break
		}
		if len(line) <= maxLearntLineBytes && MayHoldID(line) {
			lines = append(lines, WithoutIDLayout(line))
		}
	}
	return lines
}

// keepEqualIDs binds each of the run's IDs that a copied line has too to itself, so that no other takes it.
func (b *Binder) keepEqualIDs(text string) {
	for _, word := range idPattern.FindAllString(text, -1) {
		id, _, kind := b.read(word)
		_, isBound := b.ours[id]
		_, isTaken := b.theirs[id]
		if kind != "" && !isBound && !isTaken {
			b.Add(Binding{id, id})
		}
	}
}

// read takes a word for one of the run's IDs. The kind is empty if it is none.
func (b *Binder) read(word string) (id uint64, base int, kind string) {
	for _, base := range []int{16, 10} {
		if id, err := strconv.ParseUint(word, base, 64); err == nil && b.KindOf(id) != "" {
			return id, base, b.KindOf(id)
		}
	}
	return 0, 0, ""
}

// pairing is a binding that a line would bring.
type pairing struct {
	Binding
	notice string
}

// findLine returns the first of our lines that differs from a copied one only by IDs that can be bound.
func (b *Binder) findLine(copied string, printed []string) (pairs []pairing, at int) {
	pattern, err := linePattern(copied)
	if err != nil {
		return nil, -1
	}
	theirs := idPattern.FindAllString(copied, -1)
	for at, text := range printed {
		if match := pattern.FindStringSubmatch(text); match != nil {
			if pairs, ok := b.pair(theirs, match[1:]); ok {
				return pairs, at
			}
		}
	}
	return nil, -1
}

var (
	addedMemberPattern = regexp.MustCompile(`^(?:Member ` + idDigits + ` added|added member ` + idDigits + `) `)
	addressPattern     = regexp.MustCompile(`[\w.-]+:\d{2,5}\b`)
)

// memberOf says which member a line is about, whatever else it says: the one that was added, or the one at its
// first address. It is empty for any other line.
func memberOf(text string) string {
	switch {
	case addedMemberPattern.MatchString(text):
		return "added"
	case strings.Contains(text, "{"):
		return "" // JSON has a cluster's ID first, and any number of members.
	default:
		return addressPattern.FindString(text)
	}
}

// findMember returns our line about the same member as a copied one. Sizes, indexes and an older client's
// wording may all differ.
func (b *Binder) findMember(copied string, printed []string) (pairs []pairing, at int) {
	subject := memberOf(copied)
	at = slices.IndexFunc(printed, func(text string) bool { return subject != "" && memberOf(text) == subject })
	if at < 0 {
		return nil, -1
	}
	theirs, ours := idPattern.FindString(copied), idPattern.FindString(printed[at])
	pairs, ok := b.pair([]string{theirs}, []string{ours})
	if _, _, kind := b.read(ours); !ok || kind != "member" {
		return nil, -1
	}
	return pairs, at
}

// linePattern matches a copied line with any IDs in the place of its own, and captures them.
func linePattern(copied string) (*regexp.Regexp, error) {
	text, isGlob := strings.CutSuffix(copied, GlobSuffix)
	pieces := idPattern.Split(text, -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
		if isGlob {
			pieces[i] = strings.ReplaceAll(pieces[i], `\*`, `.*?`)
		}
	}
	return regexp.Compile(`^` + strings.Join(pieces, `\b(`+idDigits+`)\b`) + `$`)
}

// pair binds the numbers of a copied line to those in the same places of ours: either all, or none.
func (b *Binder) pair(theirWords, ourWords []string) (pairs []pairing, ok bool) {
	if len(theirWords) != len(ourWords) {
		return nil, false
	}
	var inLine Bindings
	for i, word := range ourWords {
		ours, base, kind := b.read(word)
		if kind == "" {
			// A hash or a time is no ID, and must be equal as any other text must.
			if word != theirWords[i] {
				return nil, false
			}
			continue
		}
		theirs, err := strconv.ParseUint(theirWords[i], base, 64)
		binding := Binding{theirs, ours}
		switch {
		case err != nil:
			return nil, false
		case b.has(binding) || inLine.has(binding):
			continue
		case !b.hasRoomFor(binding) || !inLine.hasRoomFor(binding) || b.namesAnother(binding):
			return nil, false
		}
		inLine.Add(binding)
		pairs = append(pairs, pairing{binding, fmt.Sprintf(
			"%s %s in the text is %s here, so commands that name it use ours", kind, theirWords[i], word)})
	}
	return pairs, true
}

// namesAnother reports whether the copied ID is itself one of the run's, and a different one. The line then
// says something else than ours does, such as that another member leads.
func (b *Binder) namesAnother(binding Binding) bool {
	_, standsForOther := b.theirs[binding.Theirs]
	return binding.Theirs != binding.Ours && !standsForOther && b.KindOf(binding.Theirs) != ""
}

func (b *Bindings) has(binding Binding) bool {
	ours, bound := b.ours[binding.Theirs]
	return bound && ours == binding.Ours
}

func (b *Bindings) hasRoomFor(binding Binding) bool {
	_, isBound := b.ours[binding.Theirs]
	_, isTaken := b.theirs[binding.Ours]
	return !isBound && !isTaken
}
