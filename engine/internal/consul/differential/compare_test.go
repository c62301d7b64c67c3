package differential

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A request has an index as this number plus the real one, so that each server can be sent its own.
const indexMark = 7_700_000_000

var markedIndexPattern = regexp.MustCompile(`\b77\d{8}\b`)

var (
	indexPattern = regexp.MustCompile(`(?:"(?:Create|Modify)Index": ?|X-Consul-Index: |modify index | != |&cas=)(\d+)`)
	idPattern    = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	hashPattern  = regexp.MustCompile(`(?:"ContentHash": ?"|X-Consul-Contenthash: )([0-9a-f]+)`)
)

// indexPair is one moment, by the index that each server gives it.
type indexPair struct{ theirs, ours uint64 }

// correspondence holds what is allowed to differ between the servers: the IDs that they draw, and the size of indexes.
type correspondence struct {
	// start is the first write of the test. The indexes below it come from the servers' own starts, in any order.
	start indexPair
	// indexes are in order, by either field.
	indexes []indexPair
	// ourIDs has our ID or hash for each real one, and realIDs the reverse.
	ourIDs, realIDs map[string]string
}

func newCorrespondence() *correspondence {
	return &correspondence{ourIDs: map[string]string{}, realIDs: map[string]string{}}
}

func (c *correspondence) find(index uint64) (at int, isKnown bool) {
	order := func(p indexPair, index uint64) int { return cmp.Compare(p.theirs, index) }
	return slices.BinarySearchFunc(c.indexes, index, order)
}

// pairIndexes fails unless the pair has the same place among the earlier ones on both servers. So an index that moves
// on one must move on the other, and to the same write.
func (c *correspondence) pairIndexes(p indexPair) error {
	isLiteral := func(index uint64) bool { return index <= 1 || index >= farIndex }
	at, isKnown := c.find(p.theirs)
	switch {
	case isLiteral(p.theirs) || isLiteral(p.ours):
		if p.theirs == p.ours {
			return nil
		}
	case p.theirs < c.start.theirs || p.ours < c.start.ours:
		if p.theirs < c.start.theirs && p.ours < c.start.ours {
			return nil
		}
	case isKnown:
		if c.indexes[at] == p {
			return nil
		}
	case (at == 0 || c.indexes[at-1].ours < p.ours) && (at == len(c.indexes) || p.ours < c.indexes[at].ours):
		c.indexes = slices.Insert(c.indexes, at, p)
		return nil
	}
	near := c.indexes[max(0, at-1):min(len(c.indexes), at+2)]
	return fmt.Errorf("our index %d cannot stand for the real %d, beside the pairs %v", p.ours, p.theirs, near)
}

func (c *correspondence) pairIDs(theirs, ours string) error {
	if cmp.Or(c.ourIDs[theirs], ours) != ours || cmp.Or(c.realIDs[ours], theirs) != theirs {
		return fmt.Errorf("our %s cannot stand for the real %s", ours, theirs)
	}
	c.ourIDs[theirs], c.realIDs[ours] = ours, theirs
	return nil
}

func translate(text string, ids map[string]string) string {
	return idPattern.ReplaceAllStringFunc(text, func(id string) string { return cmp.Or(ids[id], id) })
}

// forEach returns a request as each server is to get it.
func (c *correspondence) forEach(r request) (theirs, ours request) {
	with := func(r request, ids map[string]string, choose func(indexPair) uint64) request {
		for _, text := range []*string{&r.target, &r.body} {
			*text = markedIndexPattern.ReplaceAllStringFunc(translate(*text, ids), func(marked string) string {
				index, _ := strconv.ParseUint(marked, 10, 64) // The pattern has only digits.
				at, _ := c.find(index - indexMark)
				return strconv.FormatUint(choose(c.indexes[at]), 10)
			})
		}
		return r
	}
	return with(r, nil, func(p indexPair) uint64 { return p.theirs }),
		with(r, c.ourIDs, func(p indexPair) uint64 { return p.ours })
}

// compare returns the first difference between two responses that the correspondence does not explain.
func (c *correspondence) compare(r request, theirs, ours response) error {
	if strings.HasPrefix(r.target, "/v1/session/create") && theirs.status == 200 && ours.status == 200 {
		if err := c.pairIDs(idPattern.FindString(theirs.body), idPattern.FindString(ours.body)); err != nil {
			return err
		}
	}
	ours.body = translate(ours.body, c.realIDs)
	realText, ourText := textOf(r, theirs), textOf(r, ours)
	describe := func(err error) error {
		return fmt.Errorf("%w\n--- real\n%.3000s\n--- ours\n%.3000s", err, realText, ourText)
	}
	realRest, realIndexes := extract(realText, indexPattern)
	ourRest, ourIndexes := extract(ourText, indexPattern)
	realRest, realHashes := extract(realRest, hashPattern)
	ourRest, ourHashes := extract(ourRest, hashPattern)
	if realRest != ourRest {
		at := 0
		for at < min(len(realRest), len(ourRest)) && realRest[at] == ourRest[at] {
			at++
		}
		at = max(0, at-40)
		return describe(fmt.Errorf("real %.120q\nours %.120q", realRest[at:], ourRest[at:]))
	}
	for i := range realIndexes {
		var p indexPair
		p.theirs, _ = strconv.ParseUint(realIndexes[i], 10, 64) // The pattern has only digits.
		p.ours, _ = strconv.ParseUint(ourIndexes[i], 10, 64)
		if err := c.pairIndexes(p); err != nil {
			return describe(err)
		}
	}
	for i := range realHashes {
		if err := c.pairIDs(realHashes[i], ourHashes[i]); err != nil {
			return describe(err)
		}
	}
	return nil
}

// extract puts a star in the place of what the pattern's group matches.
func extract(text string, pattern *regexp.Regexp) (rest string, found []string) {
	rest = pattern.ReplaceAllStringFunc(text, func(match string) string {
		part := pattern.FindStringSubmatch(match)[1]
		found = append(found, part)
		return strings.TrimSuffix(match, part) + "*"
	})
	return rest, found
}

// unordered matches the routes whose lists are in the order of random IDs, or of one of Go's maps.
var unordered = regexp.MustCompile(`^/v1/(session/(list|node/)|catalog/services|agent/health/)`)

// textOf has the status, every header that does not belong to the transport, and the body.
func textOf(r request, answer response) string {
	text := fmt.Sprintln(answer.status)
	for _, name := range slices.Sorted(maps.Keys(answer.header)) {
		if !slices.Contains([]string{"Date", "Content-Length", "Transfer-Encoding", "Connection"}, name) {
			text += fmt.Sprintf("%s: %s\n", name, strings.Join(answer.header[name], ", "))
		}
	}
	if unordered.MatchString(r.target) && json.Valid([]byte(answer.body)) {
		// Sorting drops the layout, so the length stands for it. The digits of indexes must not count.
		rest, _ := extract(answer.body, indexPattern)
		return text + fmt.Sprintln(len(rest), "bytes") + sortLists(json.RawMessage(answer.body))
	}
	return text + answer.body
}

// sortLists keeps the order of an object's fields. The JSON must be valid.
func sortLists(value json.RawMessage) string {
	decoder := json.NewDecoder(strings.NewReader(string(value)))
	opening, _ := decoder.Token()
	if opening != json.Delim('[') && opening != json.Delim('{') {
		return string(value)
	}
	var parts []string
	for decoder.More() {
		part := ""
		if opening == json.Delim('{') {
			name, _ := decoder.Token()
			part = fmt.Sprintf("%q:", name)
		}
		var inner json.RawMessage
		_ = decoder.Decode(&inner)
		parts = append(parts, part+sortLists(inner))
	}
	if opening == json.Delim('{') {
		return "{" + strings.Join(parts, ",") + "}"
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, ",") + "]"
}
