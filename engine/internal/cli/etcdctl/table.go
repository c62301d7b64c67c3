package etcdctl

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// wrapWidth is where a table in ASCII breaks a cell that has spaces.
const wrapWidth = 30

// columns are the widths of a table's. It centres its headings and sets its rows to the right.
type columns []int

func columnsOf(headings []string, rows [][]string) columns {
	widths := make(columns, len(headings))
	for _, row := range append([][]string{headings}, rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	return widths
}

func (c columns) rule(left, dash, between, right string) string {
	var cells []string
	for _, width := range c {
		cells = append(cells, strings.Repeat(dash, width+2))
	}
	return left + strings.Join(cells, between) + right + "\n"
}

func (c columns) heading(bar string, headings []string) string {
	var cells []string
	for i, heading := range headings {
		spare := c[i] - len(heading)
		cells = append(cells, strings.ToUpper(heading)+strings.Repeat(" ", spare-spare/2))
	}
	return c.rows(bar, [][]string{cells})
}

func (c columns) rows(bar string, rows [][]string) string {
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			fmt.Fprintf(&text, "%s %*s ", bar, c[i], cell)
		}
		text.WriteString(bar + "\n")
	}
	return text.String()
}

func boxTable(headings []string, rows [][]string) string {
	c := columnsOf(headings, rows)
	text := c.rule("┌", "─", "┬", "┐") + c.heading("│", headings)
	if len(rows) > 0 {
		text += c.rule("├", "─", "┼", "┤")
	}
	return text + c.rows("│", rows) + c.rule("└", "─", "┴", "┘")
}

func asciiTable(headings []string, rows [][]string) string {
	var lines [][]string
	for _, row := range rows {
		first := len(lines)
		for column, cell := range row {
			for i, part := range wrap(cell) {
				if first+i == len(lines) {
					lines = append(lines, make([]string, len(row)))
				}
				lines[first+i][column] = part
			}
		}
	}
	c := columnsOf(headings, lines)
	for i, unwrapped := range columnsOf(headings, rows) {
		c[i] = max(c[i], min(unwrapped, wrapWidth))
	}
	rule := c.rule("+", "-", "+", "+")
	return rule + c.heading("|", headings) + rule + c.rows("|", lines) + rule
}

// wrap breaks a cell at its spaces, into lines as long as wrapWidth or as its longest word.
func wrap(cell string) (lines []string) {
	words, width := strings.Split(cell, " "), wrapWidth
	for _, word := range words {
		width = max(width, len(word))
	}
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
