package console

import "strings"

// CutMargin strips as much of a margin as the line has. Either may have non-breaking spaces.
func CutMargin(text, margin string) string {
	for _, r := range PlainSpaces(margin) {
		rest, found := strings.CutPrefix(text, string(r))
		if !found && r == ' ' {
			rest, found = strings.CutPrefix(text, hardSpace)
		}
		if !found {
			break
		}
		text = rest
	}
	return text
}

// CommonIndent is the indent that all lines share, blank ones aside.
func CommonIndent(lines []string) string {
	common, first := "", true
	for _, text := range lines {
		switch rest := strings.TrimLeft(text, blanks); {
		case rest == "":
		case first:
			common, first = text[:len(text)-len(rest)], false
		default:
			common = text[:len(text)-len(CutMargin(text, common))]
		}
	}
	return common
}
