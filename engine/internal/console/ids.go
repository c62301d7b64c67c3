package console

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An ID is a random number of 64 bits, so it is all but certain to have ten digits or more.
const idDigits = `[0-9a-f]{10,20}`

var (
	idPattern = regexp.MustCompile(`\b` + idDigits + `\b`)
	// A lock's key ends in its lease's ID, and JSON has the key in base64.
	encodedKeyPattern = regexp.MustCompile(`("key":\s*")([A-Za-z0-9+/]{14,}=*)"`)
	paddedIDPattern   = regexp.MustCompile(` +(` + idDigits + `)\b`)
	tableLinePattern  = regexp.MustCompile(`^(?:[|│┌├└]|\+-)`)
	tableFillPattern  = regexp.MustCompile(`( ) +|(-)-+|(─)─+`)
	// etcd lists these by ID, so their order is as arbitrary as the IDs are.
	memberArrayPattern    = regexp.MustCompile(`("members":\[\{)([^{}]*(?:\},\{[^{}]*)*)(\}\])`)
	initialClusterPattern = regexp.MustCompile(`^(ETCD_INITIAL_CLUSTER=")(.*)(")$`)
)

// Binding says that an ID in copied text stands for one of this run's.
type Binding struct{ Theirs, Ours uint64 }

// Bindings is a one-to-one map between the IDs in copied text and this run's. The zero value is empty.
type Bindings struct {
	ours   map[uint64]uint64 // by their ID
	theirs map[uint64]uint64 // by our ID
}

// Add takes bindings whose IDs are not bound yet.
func (b *Bindings) Add(bindings ...Binding) {
	for _, binding := range bindings {
		if b.ours == nil {
			b.ours, b.theirs = map[uint64]uint64{}, map[uint64]uint64{}
		}
		b.ours[binding.Theirs] = binding.Ours
		b.theirs[binding.Ours] = binding.Theirs
	}
}

// ToOurs replaces each bound ID of copied text, in hexadecimal or in decimal.
func (b *Bindings) ToOurs(text string) string { return replaceIDs(text, b.ours) }

// ToTheirs is the reverse of ToOurs.
func (b *Bindings) ToTheirs(text string) string { return replaceIDs(text, b.theirs) }

func replaceIDs(text string, replacements map[uint64]uint64) string {
	if len(replacements) == 0 {
		return text
	}
	replace := func(word string) string {
		for _, base := range []int{16, 10} {
			id, err := strconv.ParseUint(word, base, 64)
			other, bound := replacements[id]
			switch {
			case err != nil || !bound || other == id:
			case base == 16 && word[0] == '0':
				return fmt.Sprintf("%016x", other)
			default:
				return strconv.FormatUint(other, base)
			}
		}
		return word
	}
	text = rewriteEncodedKeys(text, func(key string) string {
		return base64.StdEncoding.EncodeToString([]byte(idPattern.ReplaceAllStringFunc(key, replace)))
	})
	return idPattern.ReplaceAllStringFunc(text, replace)
}

// rewriteEncodedKeys replaces each key of JSON that may hold an ID. It gives rewrite the key decoded.
func rewriteEncodedKeys(text string, rewrite func(key string) string) string {
	return encodedKeyPattern.ReplaceAllStringFunc(text, func(field string) string {
		parts := encodedKeyPattern.FindStringSubmatch(field)
		key, err := base64.StdEncoding.DecodeString(parts[2])
		if err != nil || !idPattern.Match(key) {
			return field
		}
		return parts[1] + rewrite(string(key)) + `"`
	})
}

// MayHoldID reports whether a line has a number that is long enough to be an ID.
func MayHoldID(text string) bool { return idPattern.MatchString(decodeKeys(text)) }

func decodeKeys(text string) string {
	return rewriteEncodedKeys(text, func(key string) string { return key })
}

// WithoutIDLayout takes from a line of output all that depends on which IDs a cluster happens to have,
// other than the IDs themselves: their padding, the widths of a table's columns, and the order of members.
func WithoutIDLayout(text string) string {
	text = decodeKeys(strings.TrimRight(PlainSpaces(text), " \t\r"))
	if tableLinePattern.MatchString(text) {
		text = tableFillPattern.ReplaceAllString(text, "$1$2$3")
	}
	text = paddedIDPattern.ReplaceAllString(text, " $1")
	text = idPattern.ReplaceAllStringFunc(text, func(word string) string { return strings.TrimLeft(word, "0") })
	text = sortItems(text, memberArrayPattern, "},{")
	return sortItems(text, initialClusterPattern, ",")
}

// sortItems sorts the list that is a pattern's second group, by what its items have besides IDs.
func sortItems(text string, pattern *regexp.Regexp, separator string) string {
	return pattern.ReplaceAllStringFunc(text, func(list string) string {
		parts := pattern.FindStringSubmatch(list)
		items := strings.Split(parts[2], separator)
		slices.SortStableFunc(items, func(a, b string) int {
			return cmp.Compare(idPattern.ReplaceAllString(a, ""), idPattern.ReplaceAllString(b, ""))
		})
		return parts[1] + strings.Join(items, separator) + parts[3]
	})
}
