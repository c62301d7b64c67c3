package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"raftarium/engine/internal/refusal"
	"raftarium/engine/internal/shell"
)

func test(p *shell.Process) int {
	args := p.Args[1:]
	if p.Args[0] == "[" {
		if len(args) == 0 || args[len(args)-1] != "]" {
			return p.Refuse(shell.StatusUsage, "missing ]")
		}
		args = args[:len(args)-1]
	}
	const mostWords = 64
	if len(args) > mostWords {
		return p.Refuse(shell.StatusUsage, "too many arguments")
	}
	holds, err := evaluate(p, args)
	switch {
	case err != nil:
		p.ReportRefusal(err)
		return p.Fail(shell.StatusUsage, "%v", err)
	case holds:
		return 0
	default:
		return 1
	}
}

func evaluate(p *shell.Process, args []string) (bool, error) {
	for _, joiner := range []string{"-o", "-a"} {
		if at := slices.Index(args, joiner); at > 0 && at < len(args)-1 {
			left, leftErr := evaluate(p, args[:at])
			right, rightErr := evaluate(p, args[at+1:])
			return left && right || joiner == "-o" && (left || right), cmp.Or(leftErr, rightErr)
		}
	}
	switch {
	case len(args) < 2:
		return len(args) == 1 && args[0] != "", nil
	case len(args) == 3 && (args[0] != "!" || args[1] == "=" || args[1] == "!="):
		return binary(args[0], args[1], args[2])
	case args[0] == "!":
		holds, err := evaluate(p, args[1:])
		return !holds, err
	case len(args) == 2:
		return unary(p, args[0], args[1])
	default:
		return false, refusal.Errorf("too many arguments in %q", strings.Join(args, " "))
	}
}

func unary(p *shell.Process, operator, operand string) (bool, error) {
	holds, err := p.TestUnary(operator, operand)
	if err != nil {
		return false, refusal.Mark(err)
	}
	return holds, nil
}

func binary(left, operator, right string) (bool, error) {
	if holds, known := compared(strings.Compare(left, right), operator); known {
		return holds, nil
	}
	symbol, known := map[string]string{"-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}[operator]
	if !known {
		return false, refusal.Errorf("%s: binary operator expected", operator)
	}
	var numbers [2]int64
	for i, text := range []string{left, right} {
		var err error
		numbers[i], err = strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return false, fmt.Errorf("%s: integer expression expected", text)
		}
	}
	holds, _ := compared(cmp.Compare(numbers[0], numbers[1]), symbol)
	return holds, nil
}

// compared applies a comparison operator to the result of a three-way compare.
func compared(order int, operator string) (holds, known bool) {
	holds, known = map[string]bool{
		"=": order == 0, "==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
	}[operator]
	return holds, known
}
