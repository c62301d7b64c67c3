package consuldb

import (
	"encoding/json"
	"hash/fnv"
	"math"
	"strings"

	"github.com/google/btree"
)

const treeDegree = 8

// table holds rows in the order of their IDs. A row is never modified, so a clone shares them all.
type table[Row any] struct {
	tree *btree.BTreeG[slot]
	// hash is nil in a table that only indexes another, which adds nothing to the fingerprint.
	hash func(*Row) uint64
	sum  uint64
}

// slot has no type parameter, so that the btree's code is in the WebAssembly once for all the tables.
type slot struct {
	id   string
	row  any
	hash uint64
}

func newTable[Row any](hash func(*Row) uint64) table[Row] {
	return table[Row]{tree: btree.NewG(treeDegree, func(a, b slot) bool { return a.id < b.id }), hash: hash}
}

func (t *table[Row]) clone() table[Row] { return table[Row]{t.tree.Clone(), t.hash, t.sum} }

// get returns nil if there is no such row.
func (t *table[Row]) get(id string) *Row {
	found, _ := t.tree.Get(slot{id: id})
	row, _ := found.row.(*Row)
	return row
}

func (t *table[Row]) put(id string, row *Row) {
	added := slot{id: id, row: row}
	if t.hash != nil {
		added.hash = t.hash(row)
	}
	replaced, _ := t.tree.ReplaceOrInsert(added)
	t.sum += added.hash - replaced.hash
}

func (t *table[Row]) delete(id string) {
	removed, _ := t.tree.Delete(slot{id: id})
	t.sum -= removed.hash
}

// under returns copies of the rows whose IDs have a prefix.
func (t *table[Row]) under(prefix string) []Row { return t.first(prefix, math.MaxInt) }

// first returns up to count of the rows that under would.
func (t *table[Row]) first(prefix string, count int) (rows []Row) {
	t.tree.AscendGreaterOrEqual(slot{id: prefix}, func(s slot) bool {
		if len(rows) == count || !strings.HasPrefix(s.id, prefix) {
			return false
		}
		rows = append(rows, *s.row.(*Row))
		return true
	})
	return rows
}

// foldedID joins names as Consul's catalog does, for which case makes no difference. The ID of the first few
// names is a prefix of the ID of all.
func foldedID(names ...string) string { return strings.ToLower(strings.Join(names, "\x00")) + "\x00" }

func hashOf(parts ...[]byte) uint64 {
	sum := fnv.New64a()
	for _, part := range parts {
		_, _ = sum.Write(part) // A hash cannot fail.
	}
	// FNV is nearly linear in its last bytes, so sums of it would collide without this mixing.
	mixed := sum.Sum64()
	mixed = (mixed ^ mixed>>32) * 0x9e3779b97f4a7c15
	return mixed ^ mixed>>29
}

func hashAsJSON[Row any](row *Row) uint64 {
	text, _ := json.Marshal(row) // A row is plain data.
	return hashOf(text)
}
