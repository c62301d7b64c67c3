// Package hclfile reads the configuration files of Consul and its tools, which are HCL or JSON, within limits.
package hclfile

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"

	"raftarium/engine/internal/refusal"
)

// The parsers are recursive, and deep recursion overflows the stack in WebAssembly. A block's label is one more
// level, and costs a pass over the block's neighbours.
const (
	maxBytes    = 64 << 10
	maxBrackets = 200
	maxLabels   = 100
)

// Decode reads HCL, which may also be written as JSON. Each block is a []map[string]any, since it may be repeated.
func Decode(text string) (document map[string]any, err error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	defer func() {
		// The library panics on some literals, such as a number that overflows.
		if cause := recover(); cause != nil {
			document, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	tree, err := hcl.Parse(text)
	if err != nil {
		return nil, explainMark(text, err)
	}
	if countLabels(tree) > maxLabels {
		return nil, refusal.Errorf("it is over the limit of %d labels on blocks", maxLabels)
	}
	err = hcl.DecodeObject(&document, tree)
	return document, err
}

// DecodeJSON reads strict JSON, in which every number is a float64.
func DecodeJSON(text string) (document map[string]any, err error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return nil, explainMark(text, err)
	}
	return document, nil
}

func checkSize(text string) error {
	if len(text) > maxBytes || strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return refusal.Errorf("it is over the limit of %d KiB, or of %d brackets", maxBytes>>10, maxBrackets)
	}
	return nil
}

func countLabels(tree *ast.File) (labels int) {
	ast.Walk(tree, func(node ast.Node) (ast.Node, bool) {
		if item, isItem := node.(*ast.ObjectItem); isItem {
			labels += max(len(item.Keys)-1, 0)
		}
		return node, true
	})
	return labels
}

// explainMark names a cause that an editor does not show. The real programs reject such a file too, so to accept
// it would pass a configuration that cannot start.
func explainMark(text string, err error) error {
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if strings.HasPrefix(text, mark) {
			return fmt.Errorf("%w (the file starts with a byte-order mark; save it as UTF-8 without one)", err)
		}
	}
	return err
}
