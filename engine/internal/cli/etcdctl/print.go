package etcdctl

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/client"
)

// print writes an answer that has no table form.
func (in *invocation) print(simple func(), asJSON any, asFields func() string) error {
	switch in.format {
	case "table":
		return fail(statusBadFeature, "table not supported as output format")
	case "json":
		in.Printf("%s\n", toJSON(asJSON))
	case "fields":
		in.Printf("%s", asFields())
	default:
		simple()
	}
	return nil
}

// printAs is print for an answer that is short in every form.
func (in *invocation) printAs(simple string, asJSON any, asFields string) error {
	return in.print(func() { in.Printf("%s", simple) }, asJSON, func() string { return asFields })
}

func toJSON(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// report is an answer with rows, in every format.
type report struct {
	headings []string
	rows     [][]string
	json     any
	fields   string
	hexIDs   bool
}

// without removes some columns from a report, by their headings.
func (r *report) without(headings ...string) {
	for i, heading := range slices.Backward(r.headings) {
		if !slices.Contains(headings, heading) {
			continue
		}
		r.headings = slices.Delete(r.headings, i, i+1)
		for at, row := range r.rows {
			r.rows[at] = slices.Delete(row, i, i+1)
		}
	}
}

var jsonID = regexp.MustCompile(`"(cluster_id|member_id|ID)":\d+`)

func (in *invocation) printReport(r report) {
	switch in.format {
	case "table":
		draw := asciiTable
		if in.release.drawsBoxes {
			draw = boxTable
		}
		in.Printf("%s", draw(r.headings, r.rows))
	case "json":
		encoded := toJSON(r.json)
		if r.hexIDs {
			encoded = jsonID.ReplaceAllStringFunc(encoded, func(pair string) string {
				name, digits, _ := strings.Cut(pair, ":")
				id, _ := strconv.ParseUint(digits, 10, 64) // it was a uint64
				return fmt.Sprintf(`%s:"%x"`, name, id)
			})
		}
		in.Printf("%s\n", encoded)
	case "fields":
		in.Printf("%s", r.fields)
	default:
		for _, row := range r.rows {
			in.Printf("%s\n", strings.Join(row, ", "))
		}
	}
}

// bare is text that the fields format does not quote.
type bare string

// fields writes pairs of a name and a value.
func fields(pairs ...any) string {
	var text strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		value := pair[1]
		if s, ok := value.(string); ok {
			value = strconv.Quote(s)
		}
		fmt.Fprintf(&text, "%q : %v\n", pair[0], value)
	}
	return text.String()
}

// fieldsIf is fields for those that only some releases have.
func fieldsIf(has bool, pairs ...any) string {
	if !has {
		return ""
	}
	return fields(pairs...)
}

func (in *invocation) id(id uint64) any {
	if in.hex {
		return bare(strconv.FormatUint(id, 16))
	}
	return id
}

func (in *invocation) headerFields(h client.Header) string {
	text := fields("ClusterID", in.id(h.ClusterID), "MemberID", in.id(h.MemberID))
	if h.Revision > 0 || !in.release.omitsNoRevision {
		text += fields("Revision", h.Revision)
	}
	return text + fields("RaftTerm", h.RaftTerm)
}

// byteSize writes a size in powers of 1000, with a decimal below ten.
func byteSize(bytes int64) string {
	size, units := float64(bytes), []string{"B", "kB", "MB", "GB"}
	for ; size >= 1000 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	size = math.Round(size*10) / 10
	if size < 10 && units[0] != "B" {
		return fmt.Sprintf("%.1f %s", size, units[0])
	}
	return fmt.Sprintf("%.0f %s", size, units[0])
}
